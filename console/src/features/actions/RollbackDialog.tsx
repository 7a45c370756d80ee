import { NativeSelect } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "~/api/client";
import { errorCode } from "~/api/errors";
import { serviceParams } from "~/api/fleet";
import { countsAsProduction } from "~/api/rights";
import { serviceRunsQuery } from "~/api/runs";
import type { Run, Service } from "~/api/types";
import { shortRevision } from "~/lib/format";
import { Dialog } from "~/ui/Dialog";
import { Revision } from "~/ui/ExternalLink";
import { Fact, Facts } from "~/ui/Facts";
import { ImagesFact } from "~/ui/ImagesFact";
import { Notice } from "~/ui/Notice";
import { OptionCheckboxes, type Options } from "~/ui/OptionCheckboxes";
import { Loaded } from "~/ui/States";
import { Ago } from "~/ui/Time";
import { risksOf, useConfirmation } from "~/ui/useConfirmation";
import { PauseWarning } from "./PauseDialogs";
import { SyncDialog } from "./SyncDialog";
import { useGoToRun } from "./useGoToRun";

const describe = ({ number, revision, sources }: Pick<Run, "number" | "revision" | "sources">) =>
  [`Run ${number}`, shortRevision(revision), sources.find((source) => source.commit)?.commit?.subject]
    .filter(Boolean)
    .join(" · ");

/** With no run given, the server proposes the last successful one of another revision. */
export default function RollbackDialog({
  service,
  run,
  onClose,
}: {
  service: Service;
  run?: number;
  onClose: () => void;
}) {
  const [to, setTo] = useState(run);
  const [options, setOptions] = useState<Options>({});
  const [syncing, setSyncing] = useState(false);
  const deployments = useQuery(serviceRunsQuery(service, { result: ["success"] })).data?.items ?? [];
  const query = useQuery({
    // The plan is not fetched again by itself: the run that is shown must be the run that is sent.
    queryKey: ["rollback-plan", service.id, to],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/services/{instance}/{appNamespace}/{name}/rollback-plan", {
          params: { ...serviceParams(service), query: { to } },
          signal,
        }),
      ),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  const plan = query.data;
  const confirmation = useConfirmation(countsAsProduction(service), risksOf(service, options));
  const rollback = useMutation({
    mutationFn: () =>
      unwrap(
        api.POST("/services/{instance}/{appNamespace}/{name}/rollback", {
          params: serviceParams(service),
          body: { ...confirmation.body, ...options, to: plan?.run.number },
        }),
      ),
    onSuccess: useGoToRun(service, onClose),
  });

  if (syncing && plan)
    return (
      <SyncDialog
        service={service}
        initialRevisions={plan.run.sources.map((source) => source.revision ?? "")}
        onClose={onClose}
      />
    );
  const ready = confirmation.ready && (!service.autoSync || options.pauseAutoSync);
  const onlySync = plan?.held === false;
  const choices =
    plan && !deployments.some(({ number }) => number === plan.run.number) ? [...deployments, plan.run] : deployments;
  return (
    <Dialog
      size={600}
      title={`Roll back ${service.name}`}
      submitLabel={onlySync ? "Sync to its revision instead" : "Roll back"}
      disabled={!plan || (plan.held && !ready)}
      request={rollback}
      onSubmit={() => {
        if (onlySync) setSyncing(true);
        else rollback.mutate();
      }}
      onClose={onClose}
    >
      {choices.length > 1 && (
        <NativeSelect
          label="Go back to"
          value={to ?? plan?.run.number ?? ""}
          onChange={(event) => setTo(Number(event.currentTarget.value))}
        >
          {!to && !plan && (
            <option value="" disabled>
              Choose a run
            </option>
          )}
          {choices.map((choice) => (
            <option key={choice.number} value={choice.number}>
              {describe(choice)}
            </option>
          ))}
        </NativeSelect>
      )}
      {errorCode(query.error) === "conflict" ? (
        <Notice>{query.error?.message}</Notice>
      ) : (
        <Loaded query={query} rows={3}>
          {({ run, held }) => (
            <>
              <Facts>
                <Fact name="Revision">
                  <span className="muted">
                    <Revision revision={service.targetVersion} /> →{" "}
                  </span>
                  <span className="strong">
                    <Revision revision={run.revision} />
                  </span>
                </Fact>
                <Fact name="Deployed">
                  <Ago time={run.finishedAt ?? run.startedAt} />
                  {run.actor && ` by ${run.actor}`}, as run {run.number}
                </Fact>
                <ImagesFact images={run.images} />
              </Facts>
              {held ? (
                <>
                  <Notice>A rollback skips hooks: no PreSync or PostSync job runs, so no migration is undone.</Notice>
                  <OptionCheckboxes
                    names={service.autoSync ? ["pauseAutoSync", "prune"] : ["prune"]}
                    options={options}
                    onChange={setOptions}
                  />
                  {service.autoSync && <PauseWarning service={service} />}
                  {confirmation.fields}
                </>
              ) : (
                <Notice tone="warn" title={`Argo CD no longer holds run ${run.number}`}>
                  You can sync to its revision instead. Unlike a rollback, that runs hooks, and uses today's source
                  settings: path, values and parameters.{service.autoSync && " Pause auto-sync first."}
                </Notice>
              )}
            </>
          )}
        </Loaded>
      )}
    </Dialog>
  );
}
