import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "~/api/client";
import { errorCode } from "~/api/errors";
import { FormError } from "~/ui/Notice";
import { RiskNotice } from "~/ui/RiskNotice";

export const inCluster = "https://kubernetes.default.svc";

/** Asks before a mapping leaves services less guarded. With no instance there is nothing to ask. */
export function useMappingEffect(instance: string | undefined, destination: string, cluster: string) {
  const [accepted, setAccepted] = useState("");
  const query = useQuery({
    queryKey: ["mapping effect", instance, destination, cluster],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/instances/{name}/mapping-effect", {
          params: { path: { name: instance ?? "" }, query: { destination, cluster } },
          signal,
        }),
      ),
    enabled: instance !== undefined,
    meta: { topics: ["topology"] },
  });
  // A cluster that is yet to be made takes the class of the one before it.
  if (instance === undefined || errorCode(query.error) === "not-found") return { ready: true, notice: null };
  const warning = query.data?.warnings.join(" ");
  return {
    ready: warning === "" || accepted === warning,
    notice: warning ? (
      <RiskNotice
        risks={warning}
        accepted={accepted === warning}
        onChange={(checked) => setAccepted(checked ? warning : "")}
      />
    ) : (
      <FormError error={query.error} />
    ),
  };
}
