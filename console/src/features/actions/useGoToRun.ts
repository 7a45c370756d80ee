import { useNavigate } from "@tanstack/react-router";
import { servicePath, serviceTopic } from "~/api/fleet";
import { refreshTopics } from "~/api/queryClient";
import type { Schemas, Service } from "~/api/types";
import { notify } from "~/lib/notify";

/** Takes the person to the run that they have just started. */
export function useGoToRun(service: Service, onClose: () => void) {
  const navigate = useNavigate();
  return ({ run }: Schemas["Progress"]) => {
    onClose();
    if (!run) notify("Argo CD has accepted it. The run appears here once it starts.");
    void refreshTopics(serviceTopic(service));
    void navigate({ to: servicePath(service, "runs"), search: { run: run && String(run.number) } });
  };
}
