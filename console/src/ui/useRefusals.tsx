import type { ReactNode } from "react";
import { useAbilities } from "~/api/abilities";
import { useRights } from "~/api/session";
import type { Schemas, Service } from "~/api/types";

type AbilityName = Exclude<keyof Schemas["Abilities"], "pauseOutlook">;

/** Tells why something cannot be done to a service. What is not known to be refused is offered. */
export function useRefusals(service: Service): (ability: AbilityName) => ReactNode {
  const may = useRights();
  const abilities = useAbilities(service).data;
  return (name) => {
    const ability = abilities?.[name];
    if (!ability) return may("operate", service) ? undefined : "You may look at this service, but not operate it.";
    if (ability.allowed) return undefined;
    return (
      <>
        {ability.reason}
        {ability.policy && (
          <>
            {" "}
            Add this line to argocd-rbac-cm: <code>{ability.policy}</code>
          </>
        )}
      </>
    );
  };
}
