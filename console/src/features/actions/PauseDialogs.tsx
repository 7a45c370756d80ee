import { useMutation } from "@tanstack/react-query";
import { useAbilities } from "~/api/abilities";
import { api, unwrap } from "~/api/client";
import { serviceParams, serviceTopic } from "~/api/fleet";
import { refreshTopics } from "~/api/queryClient";
import { countsAsProduction } from "~/api/rights";
import type { Service } from "~/api/types";
import { CodeBlock } from "~/ui/CodeBlock";
import { Dialog } from "~/ui/Dialog";
import { Notice } from "~/ui/Notice";
import { useConfirmation } from "~/ui/useConfirmation";

export const outlookTitles = { yes: "A pause would hold", no: "A pause would not hold", maybe: "A pause may not hold" };

/** Says what could turn auto-sync on again. Nothing when a pause is safe. */
export function PauseWarning({ service }: { service: Service }) {
  const outlook = useAbilities(service).data?.pauseOutlook;
  if (!outlook || outlook.holds === "yes") return null;
  return (
    <Notice tone="warn" title={outlookTitles[outlook.holds]}>
      {outlook.reason} {outlook.remedy}
    </Notice>
  );
}

interface PauseDialogProps {
  service: Service;
  onClose: () => void;
}

/** The request and the fields that the dialogs for pausing and resuming share. */
function useAutoSyncChange(change: "pause" | "resume", { service, onClose }: PauseDialogProps) {
  const confirmation = useConfirmation(countsAsProduction(service));
  const request = useMutation({
    mutationFn: () =>
      unwrap(
        api.POST(`/services/{instance}/{appNamespace}/{name}/${change}`, {
          params: serviceParams(service),
          body: confirmation.body,
        }),
      ),
    onSuccess: () => {
      onClose();
      void refreshTopics(serviceTopic(service));
    },
  });
  return { fields: confirmation.fields, dialog: { request, onSubmit: request.mutate, onClose } };
}

export function PauseDialog(props: PauseDialogProps) {
  const { fields, dialog } = useAutoSyncChange("pause", props);
  return (
    <Dialog title={`Pause auto-sync for ${props.service.name}`} submitLabel="Pause" {...dialog}>
      <p>Argosy saves the policy and turns it off. New commits are not deployed until someone resumes it.</p>
      <PauseWarning service={props.service} />
      {fields}
    </Dialog>
  );
}

export function ResumeDialog(props: PauseDialogProps) {
  const { fields, dialog } = useAutoSyncChange("resume", props);
  const { name, pause, sync } = props.service;
  return (
    <Dialog title={`Resume auto-sync for ${name}`} submitLabel="Resume" {...dialog}>
      <p>Argosy puts back exactly the policy that it saved:</p>
      <CodeBlock label="the policy" code={`automated: ${pause?.policy ?? ""}`} />
      {sync === "OutOfSync" && (
        <Notice tone="warn">
          The service is out of sync, so Argo CD may deploy its target at once. That undoes a rollback, unless the fix
          is in Git.
        </Notice>
      )}
      {fields}
    </Dialog>
  );
}
