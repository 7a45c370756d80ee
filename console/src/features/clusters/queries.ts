import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "~/api/client";

export const clusterQuery = (name: string) =>
  queryOptions({
    queryKey: ["cluster", name],
    queryFn: ({ signal }) => unwrap(api.GET("/clusters/{name}", { params: { path: { name } }, signal })),
    meta: { topics: ["services", "instances", "topology"] },
  });

export const timelinesQuery = (name: string) =>
  queryOptions({
    queryKey: ["timelines", name],
    queryFn: ({ signal }) => unwrap(api.GET("/clusters/{name}/timelines", { params: { path: { name } }, signal })),
    meta: { topics: ["topology"] },
    // The event stream tells of a change of status, and not of each line of output.
    refetchInterval: ({ state }) =>
      state.data?.items.some(({ status }) => status === "running" || status === "pending") && 1000,
  });
