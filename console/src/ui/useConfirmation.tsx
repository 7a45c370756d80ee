import { TextInput } from "@mantine/core";
import { useState } from "react";
import { useSession } from "~/api/session";
import type { Service } from "~/api/types";
import { RiskNotice } from "./RiskNotice";

/** Why an action that has no plan needs confirming, or "" when it does not. The server checks the same. */
export function risksOf(service: Service): string {
  return [
    service.environmentType === "PRODUCTION" && `${service.name} is in production, on ${service.cluster}.`,
    service.unclassified && `Nobody has classified the cluster ${service.cluster}, so it counts as production.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** The reason and the confirmation that every action takes. A confirmation holds for one plan, and waits for it while it is null. */
export function useConfirmation(production: boolean, risks = "", plan: string | null = risks) {
  const needsReason = (useSession()?.reasonRequired ?? false) && production;
  const [reason, setReason] = useState("");
  const [accepted, setAccepted] = useState<string>();
  const confirm = risks !== "" && accepted === plan;
  return {
    body: { reason: reason.trim() || undefined, confirm },
    ready: risks === "" || confirm,
    fields: (
      <>
        <TextInput
          label="Reason"
          required={needsReason}
          withAsterisk={false}
          placeholder={`${needsReason ? "Required on production" : "Optional"}. Kept in the history and the audit log.`}
          maxLength={1000}
          value={reason}
          onChange={(event) => setReason(event.currentTarget.value)}
        />
        {risks && (
          <RiskNotice
            risks={risks}
            accepted={confirm}
            disabled={plan === null}
            onChange={(checked) => setAccepted(checked && plan ? plan : undefined)}
          />
        )}
      </>
    ),
  };
}
