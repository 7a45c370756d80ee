import { useNavigate } from "@tanstack/react-router";
import { serviceTopic } from "~/api/fleet";
import { refreshTopics } from "~/api/queryClient";
import { runLink } from "~/api/runs";
import type { Schemas, Service } from "~/api/types";
import { notify } from "~/lib/notify";

/** Takes the person to the run that they have just started, or tells of it if they have closed the dialog. */
export function useGoToRun(service: Service, onClose: () => void) {
  const navigate = useNavigate();
  return ({ action, run }: Schemas["Progress"], open: boolean) => {
    void refreshTopics(serviceTopic(service));
    const what = `${action.kind} of ${service.name}`;
    if (!run) notify(`Argo CD has accepted the ${what}. It appears among the runs once it starts.`);
    else if (!open) notify(`The ${what} has started, as run ${run.number}.`);
    if (!open) return;
    onClose();
    void navigate(runLink(service, run?.number));
  };
}
