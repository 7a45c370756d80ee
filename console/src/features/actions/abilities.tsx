import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { answer, api } from "~/api/client";
import { servicePathParams, serviceTopic } from "~/api/fleet";
import { useRights } from "~/api/session";
import type { Schemas, Service } from "~/api/types";

export const paramsOf = (service: Service) => ({ path: servicePathParams(service) });

export function useAbilities(service: Service) {
  return useQuery({
    queryKey: ["abilities", service.id],
    queryFn: ({ signal }) =>
      answer(api.GET("/services/{instance}/{appNamespace}/{name}/abilities", { params: paramsOf(service), signal })),
    meta: { topics: [serviceTopic(service), "instances"] },
  });
}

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
