import { Menu, UnstyledButton, useMantineColorScheme } from "@mantine/core";
import { useOs } from "@mantine/hooks";
import { spotlight } from "@mantine/spotlight";
import {
  IconCheck,
  IconDeviceDesktop,
  IconKey,
  IconLogout,
  IconMoon,
  IconSearch,
  IconSelector,
  IconSun,
} from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { api, unwrap } from "~/api/client";
import type { StreamState } from "~/api/fleetStream";
import { queryClient } from "~/api/queryClient";
import { useRights } from "~/api/session";
import type { Session } from "~/api/types";
import { notifyFailure } from "~/lib/notify";
import { Logo } from "~/ui/Logo";
import { navigation } from "./features";
import classes from "./Sidebar.module.css";

const sections = ["Fleet", "History", "Settings"] as const;

const streamAppearances = {
  connecting: { label: "Connecting", tone: "neutral" },
  live: { label: "Live", tone: "good" },
  reconnecting: { label: "Reconnecting", tone: "warn" },
};

export function Brand() {
  return (
    <span className={classes.brand}>
      <Logo />
      Argosy
    </span>
  );
}

export function Sidebar({
  session,
  stream,
  onNavigate,
}: {
  session: Session;
  stream: StreamState;
  onNavigate?: () => void;
}) {
  const may = useRights();
  const modifier = useOs() === "macos" ? "⌘" : "Ctrl";
  return (
    <>
      <div className={classes.head}>
        <Brand />
        <span className={classes.stream} data-tone={streamAppearances[stream].tone} role="status" aria-label="Updates">
          {streamAppearances[stream].label}
        </span>
      </div>
      <UnstyledButton
        className={classes.search}
        onClick={() => {
          onNavigate?.();
          spotlight.open();
        }}
      >
        <IconSearch size={14} aria-hidden />
        Search
        <kbd>{modifier} K</kbd>
      </UnstyledButton>
      <nav aria-label="Main" className={classes.navigation}>
        {sections.map((section) => {
          const items = navigation.filter((item) => item.section === section && may(item.right));
          return (
            items.length > 0 && (
              <div key={section}>
                {section !== "Fleet" && <p className={classes.section}>{section}</p>}
                {items.map(({ to, label, icon: Glyph }) => (
                  <Link
                    key={to}
                    to={to}
                    className={classes.item}
                    activeOptions={{ exact: to === "/", includeSearch: false }}
                    onClick={onNavigate}
                  >
                    <Glyph size={16} stroke={1.75} aria-hidden />
                    {label}
                  </Link>
                ))}
              </div>
            )
          );
        })}
      </nav>
      <Account session={session} onNavigate={onNavigate} />
    </>
  );
}

export const themes = [
  { scheme: "light", label: "Light", icon: IconSun },
  { scheme: "dark", label: "Dark", icon: IconMoon },
  { scheme: "auto", label: "System", icon: IconDeviceDesktop },
] as const;

function Account({ session, onNavigate }: { session: Session; onNavigate?: () => void }) {
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  const signOut = useMutation({
    mutationFn: () => unwrap(api.DELETE("/session")),
    onSuccess: () => queryClient.resetQueries(),
    onError: (error) => notifyFailure("Could not sign out", error),
  });
  return (
    <Menu position="top-start" width="target">
      <Menu.Target>
        <UnstyledButton className={classes.account} aria-label={`Account: ${session.name}`}>
          <span className={classes.avatar} aria-hidden>
            {[...session.name][0]}
          </span>
          <span className="truncate">{session.name}</span>
          <IconSelector size={14} aria-hidden />
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>Theme</Menu.Label>
        {themes.map(({ scheme, label, icon: Glyph }) => (
          <Menu.Item
            key={scheme}
            leftSection={<Glyph size={15} />}
            rightSection={scheme === colorScheme && <IconCheck size={14} role="img" aria-label="in use" />}
            onClick={() => setColorScheme(scheme)}
          >
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item component={Link} to="/account" leftSection={<IconKey size={15} />} onClick={onNavigate}>
          Your access
        </Menu.Item>
        <Menu.Item leftSection={<IconLogout size={15} />} onClick={() => signOut.mutate()}>
          Sign out
        </Menu.Item>
        <Menu.Label className="truncate">Argosy {session.version}</Menu.Label>
      </Menu.Dropdown>
    </Menu>
  );
}
