import { Button } from "@mantine/core";
import { useState } from "react";
import { api, unwrap } from "~/api/client";
import type { Service } from "~/api/types";
import { Dialog } from "~/ui/Dialog";
import { OptionCheckboxes, type OptionName, type Options } from "~/ui/OptionCheckboxes";
import { Loading } from "~/ui/States";
import { Candidates } from "./Candidates";
import { ownerOptions } from "./PauseDialogs";
import { PlanView } from "./PlanView";
import { SyncDialog } from "./SyncDialog";
import { useGoToRun } from "./useGoToRun";
import { useServiceAction } from "./useServiceAction";

interface RollbackDialogProps {
  service: Service;
  /** With none, the server proposes the last deployment that is not known to be bad. */
  run?: number;
  onClose: () => void;
}

export default function RollbackDialog({ service, run, onClose }: RollbackDialogProps) {
  const [to, setTo] = useState(run);
  const [options, setOptions] = useState<Options>({});
  const [syncingTo, setSyncingTo] = useState<string[]>();
  const action = useServiceAction({
    service,
    kind: "rollback",
    body: { ...options, to },
    send: (request) => unwrap(api.POST("/services/{instance}/{appNamespace}/{name}/rollback", request)),
    onDone: useGoToRun(service, onClose),
  });
  const { plan } = action;

  // Owners are held back only for a pause, so the two boxes go together.
  function change(next: Options) {
    if (options.pauseAutoSync && !next.pauseAutoSync) setOptions({ prune: next.prune });
    else setOptions({ ...next, pauseAutoSync: next.pauseAutoSync || next.pauseOwners });
  }
  const pausing: OptionName[] = service.autoSync || options.pauseAutoSync ? ["pauseAutoSync"] : [];

  if (syncingTo) return <SyncDialog service={service} initialRevisions={syncingTo} onClose={onClose} />;
  const planned = (
    <>
      <PlanView
        service={service}
        action={action}
        onOption={(name) => change({ ...options, [name]: true })}
        remedies={{
          to: <span className="strong">Choose a deployment from the list.</span>,
          syncToRevision: (
            <Button onClick={() => setSyncingTo(plan?.revision?.split(","))}>Sync to its revision instead</Button>
          ),
        }}
      />
      {action.fields}
    </>
  );
  return (
    <Dialog
      plan={planned}
      title={`Roll back ${service.name}`}
      submitLabel="Roll back"
      onClose={onClose}
      {...action.dialog}
    >
      {action.query.isPending && <Loading rows={5} />}
      {plan && plan.candidates.length > 0 && (
        <Candidates candidates={plan.candidates} chosen={to ?? plan.to} onChoose={setTo} />
      )}
      <OptionCheckboxes
        names={[...pausing, ...ownerOptions(service, options), "prune"]}
        options={options}
        onChange={change}
      />
    </Dialog>
  );
}
