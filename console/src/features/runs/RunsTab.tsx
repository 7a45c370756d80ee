import { IconHistory } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { runQuery, serviceRunsQuery } from "~/api/runs";
import type { Run, Service } from "~/api/types";
import { useUrlState } from "~/lib/url";
import { GuardedButton } from "~/ui/GuardedButton";
import { Panel } from "~/ui/Page";
import { Pager } from "~/ui/Pager";
import { Slot } from "~/ui/Slot";
import { Empty, Loaded } from "~/ui/States";
import { useRefusals } from "~/ui/useRefusals";
import { RunList } from "./RunList";

export default function RunsTab({ service }: { service: Service }) {
  const [params] = useUrlState();
  const [rollbackRun, setRollbackRun] = useState<number>();
  const after = params.get("after") ?? undefined;
  const linked = Number(params.get("run")) || undefined;
  const query = useQuery(serviceRunsQuery(service, { after }));
  // A later sync that was no deployment changed nothing, so it is as current as the deployment.
  const { deployment } = service;
  const isCurrent = (run: Run) =>
    deployment?.number
      ? run.number >= deployment.number && !deployment.altered
      : run.revision === service.targetVersion;
  const actions = (run: Run) =>
    !service.gone &&
    run.status === "success" &&
    !run.dryRun &&
    !run.options.resources &&
    !isCurrent(run) && <RollbackButton service={service} onClick={() => setRollbackRun(run.number)} />;
  return (
    <>
      <Loaded query={query} rows={6}>
        {({ items, gaps, next }) => (
          <>
            {linked && !after && linked < (items.at(-1)?.number ?? 0) && (
              <OlderRun service={service} number={linked} actions={actions} />
            )}
            <Panel flush>
              {items.length === 0 ? (
                <Empty icon={IconHistory} title="No runs yet">
                  Every sync and rollback is kept here, whoever starts it and however it ends.
                </Empty>
              ) : (
                <RunList
                  runs={items}
                  gaps={gaps}
                  complete={!next}
                  view={`${after} ${linked} ${items.some((run) => run.number === linked)}`}
                  opened={linked}
                  actions={actions}
                />
              )}
            </Panel>
            <Pager next={next} />
          </>
        )}
      </Loaded>
      {rollbackRun && (
        <Slot name="rollbackDialog" props={{ service, run: rollbackRun, onClose: () => setRollbackRun(undefined) }} />
      )}
    </>
  );
}

function RollbackButton({ service, onClick }: { service: Service; onClick: () => void }) {
  return (
    <GuardedButton refusal={useRefusals(service)("sync")} onClick={onClick}>
      Roll back to this run
    </GuardedButton>
  );
}

/** A run that a link names, when it is not on the first page. */
function OlderRun({
  service,
  number,
  actions,
}: {
  service: Service;
  number: number;
  actions: (run: Run) => ReactNode;
}) {
  return (
    <Panel flush title={`Run ${number}`}>
      <Loaded query={useQuery(runQuery(service, number))}>
        {(run) => <RunList runs={[run]} gaps={[]} complete view={String(number)} opened={number} actions={actions} />}
      </Loaded>
    </Panel>
  );
}
