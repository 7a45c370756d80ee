import { ActionIcon, Menu } from "@mantine/core";
import {
  IconArrowBackUp,
  IconBolt,
  IconDots,
  IconPlayerPause,
  IconRefresh,
  IconRefreshAlert,
  IconRocket,
} from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, unwrap } from "~/api/client";
import { serviceParams } from "~/api/fleet";
import type { Service } from "~/api/types";
import { notify, notifyFailure } from "~/lib/notify";
import { GuardedButton } from "~/ui/GuardedButton";
import { useRefusals } from "~/ui/useRefusals";
import { PauseDialog } from "./PauseDialogs";
import { ResourceActionsDialog } from "./ResourceActionsDialog";
import RollbackDialog from "./RollbackDialog";
import { SyncDialog } from "./SyncDialog";

const dialogs = { sync: SyncDialog, rollback: RollbackDialog, pause: PauseDialog, resources: ResourceActionsDialog };

export default function ServiceActions({ service }: { service: Service }) {
  const refusal = useRefusals(service);
  const [opened, setOpened] = useState<keyof typeof dialogs>();
  const refresh = useMutation({
    mutationFn: (hard: boolean) =>
      unwrap(
        api.POST("/services/{instance}/{appNamespace}/{name}/refresh", {
          params: serviceParams(service),
          body: { hard },
        }),
      ),
    onSuccess: ({ name, sync }) => notify(`Argo CD has compared ${name} with its source: ${sync}.`),
    onError: (error) => notifyFailure(`Could not refresh ${service.name}`, error),
  });
  const OpenedDialog = opened && dialogs[opened];
  return (
    <>
      <GuardedButton
        leftSection={<IconRefresh size={14} />}
        refusal={refusal("refresh")}
        loading={refresh.isPending}
        onClick={() => refresh.mutate(false)}
      >
        Refresh
      </GuardedButton>
      <GuardedButton
        leftSection={<IconArrowBackUp size={14} />}
        refusal={refusal("sync")}
        onClick={() => setOpened("rollback")}
      >
        Roll back
      </GuardedButton>
      <GuardedButton
        variant="filled"
        leftSection={<IconRocket size={14} />}
        refusal={refusal("sync")}
        onClick={() => setOpened("sync")}
      >
        Sync
      </GuardedButton>
      <Menu width={280}>
        <Menu.Target>
          <ActionIcon variant="default" size={30} aria-label="More actions">
            <IconDots size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Item icon={<IconBolt size={15} />} refusal={refusal("actions")} onClick={() => setOpened("resources")}>
            Restart and other actions
          </Item>
          <Item icon={<IconRefreshAlert size={15} />} refusal={refusal("refresh")} onClick={() => refresh.mutate(true)}>
            Hard refresh
          </Item>
          {service.autoSync && (
            <Item icon={<IconPlayerPause size={15} />} refusal={refusal("pause")} onClick={() => setOpened("pause")}>
              Pause auto-sync
            </Item>
          )}
        </Menu.Dropdown>
      </Menu>
      {OpenedDialog && <OpenedDialog service={service} onClose={() => setOpened(undefined)} />}
    </>
  );
}

function Item({
  icon,
  refusal,
  onClick,
  children,
}: {
  icon: ReactNode;
  refusal: ReactNode;
  onClick: () => void;
  children: string;
}) {
  return (
    <>
      <Menu.Item leftSection={icon} disabled={Boolean(refusal)} onClick={onClick}>
        {children}
      </Menu.Item>
      {refusal && (
        <Menu.Label pt={0} pl={37} fw={400} className="wrap">
          {refusal}
        </Menu.Label>
      )}
    </>
  );
}
