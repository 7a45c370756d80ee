import { Button, NativeSelect } from "@mantine/core";
import { IconBoxOff, IconTerminal2 } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { accessQuery, containersQuery, podsQuery } from "~/api/pods";
import type { Schemas, Service } from "~/api/types";
import { useUrlState } from "~/lib/url";
import { AccessDenied } from "~/ui/AccessDenied";
import { Notice } from "~/ui/Notice";
import { Toolbar } from "~/ui/Page";
import { Empty, Loaded } from "~/ui/States";
import { type Ending, Terminal } from "./Terminal";

export default function ShellTab({ service }: { service: Service }) {
  const access = useQuery({ ...accessQuery(service), refetchOnWindowFocus: false });
  const pods = useQuery(podsQuery(service));
  if (access.data?.shell) return <AccessDenied title="No shell can be opened" reason={access.data.shell} />;
  return <Loaded query={pods}>{(pods) => <Shell service={service} pods={pods} />}</Loaded>;
}

/** One shell that was opened. A new number gives it a new terminal. */
interface Session {
  number: number;
  pod: string;
  container: string;
  ending?: Ending;
}

function Shell({ service, pods }: { service: Service; pods: Schemas["Pod"][] }) {
  const [url, update] = useUrlState();
  const [session, setSession] = useState<Session>();
  const open = session !== undefined && !session.ending;
  const running = pods.filter(({ status }) => status === "Running").map(({ name }) => name);
  const pod = (open ? session.pod : running.find((name) => name === url.get("pod"))) ?? running[0];
  const containers = useQuery(containersQuery(service, pod)).data ?? [];
  const container = containers.find((name) => name === url.get("container")) ?? containers[0] ?? "";
  if (!pod && !session)
    return (
      <Empty icon={IconBoxOff} title="No running pod">
        A shell needs a container that runs.
      </Empty>
    );
  return (
    <>
      <Toolbar>
        {open ? (
          <>
            <Button size="xs" onClick={() => setSession({ ...session, ending: { message: "You closed the shell." } })}>
              Close the shell
            </Button>
            <code>
              {session.pod}
              {session.container && `/${session.container}`}
            </code>
            <span className="muted">Shift+Tab leaves the terminal.</span>
          </>
        ) : (
          <>
            <NativeSelect
              size="xs"
              aria-label="Pod"
              value={pod}
              data={running}
              onChange={(event) => update({ pod: event.currentTarget.value })}
            />
            <NativeSelect
              size="xs"
              aria-label="Container"
              value={container}
              data={containers}
              onChange={(event) => update({ container: event.currentTarget.value })}
            />
            <Button
              size="xs"
              variant="filled"
              disabled={!pod}
              onClick={() => {
                if (pod) setSession({ number: (session?.number ?? 0) + 1, pod, container });
              }}
            >
              Open a shell
            </Button>
          </>
        )}
      </Toolbar>
      {session?.ending && (
        <Notice tone={session.ending.code ? "bad" : "neutral"} role={session.ending.code ? "alert" : "status"}>
          {session.ending.message}
        </Notice>
      )}
      {session ? (
        <Terminal
          key={session.number}
          service={service}
          pod={session.pod}
          container={session.container}
          open={open}
          onEnd={(ending) => setSession((current) => current && { ...current, ending: current.ending ?? ending })}
        />
      ) : (
        <Empty icon={IconTerminal2} title="Open a shell in a container">
          Opening one is recorded in the audit log. It closes when it has been idle for 15 minutes, or when you leave
          this tab.
        </Empty>
      )}
    </>
  );
}
