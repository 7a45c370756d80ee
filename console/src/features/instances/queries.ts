import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "~/api/client";
import { clustersQuery } from "~/api/fleet";

export const settingsTrail = [{ label: "Argo CD", to: "/settings/argocd" }];

export const instanceQuery = (name: string) =>
  queryOptions({
    queryKey: ["instance", name],
    queryFn: ({ signal }) => unwrap(api.GET("/instances/{name}", { params: { path: { name } }, signal })),
    meta: { topics: ["instances", "services"] },
  });

/** The names of the clusters that an instance or a destination can be tied to. */
export function useClusterNames(): string[] {
  const clusters = useQuery(clustersQuery).data?.items ?? [];
  return clusters.filter((cluster) => !cluster.unmapped).map((cluster) => cluster.name);
}
