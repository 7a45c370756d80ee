import { useState } from "react";
import { api, unwrap } from "~/api/client";
import { serviceTopic } from "~/api/fleet";
import { refreshTopics } from "~/api/queryClient";
import type { Service } from "~/api/types";
import { notify } from "~/lib/notify";
import { Dialog } from "~/ui/Dialog";
import { OptionCheckboxes, type OptionName, type Options } from "~/ui/OptionCheckboxes";
import { PlanView } from "./PlanView";
import { useServiceAction } from "./useServiceAction";

/** The options about owners that are worth a box. "Anyway" is reached only from the obstacle that it overrides. */
export function ownerOptions(service: Service, options: Options): OptionName[] {
  const owned = (service.applicationSet || service.parent) && (service.autoSync || service.pause);
  const names: OptionName[] = owned || options.pauseOwners ? ["pauseOwners"] : [];
  return options.anyway ? [...names, "anyway"] : names;
}

interface PauseDialogProps {
  service: Service;
  onClose: () => void;
}

/** The dialog may have gone with the notice or panel that opened it, so the outcome is always told. */
function told({ service, onClose }: PauseDialogProps, outcome: string) {
  return (_: Service, open: boolean) => {
    if (open) onClose();
    notify(outcome);
    void refreshTopics(serviceTopic(service));
  };
}

export function PauseDialog(props: PauseDialogProps) {
  const { service, onClose } = props;
  const [options, setOptions] = useState<Options>({});
  const action = useServiceAction({
    service,
    kind: "pause",
    body: options,
    send: (request) => unwrap(api.POST("/services/{instance}/{appNamespace}/{name}/pause", request)),
    onDone: told(props, `Auto-sync of ${service.name} is paused.`),
  });
  return (
    <Dialog
      size={600}
      title={`Pause auto-sync for ${service.name}`}
      submitLabel="Pause"
      onClose={onClose}
      {...action.dialog}
    >
      <OptionCheckboxes names={ownerOptions(service, options)} options={options} onChange={setOptions} />
      <PlanView service={service} action={action} onOption={(name) => setOptions({ ...options, [name]: true })} />
      {action.fields}
    </Dialog>
  );
}

export function ResumeDialog(props: PauseDialogProps) {
  const { service, onClose } = props;
  const action = useServiceAction({
    service,
    kind: "resume",
    body: {},
    send: (request) => unwrap(api.POST("/services/{instance}/{appNamespace}/{name}/resume", request)),
    onDone: told(props, `The pause of ${service.name} has ended.`),
  });
  return (
    <Dialog
      size={600}
      title={`Resume auto-sync for ${service.name}`}
      submitLabel="Resume"
      onClose={onClose}
      {...action.dialog}
    >
      <PlanView service={service} action={action} />
      {action.fields}
    </Dialog>
  );
}
