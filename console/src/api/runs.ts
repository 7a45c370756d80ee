import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "./client";
import { servicePath, servicePathParams, serviceRef, serviceTopic } from "./fleet";
import type { QueryOf, Run, ServiceKey } from "./types";

export const runKey = (run: Run) => `${run.serviceId}/${run.number}`;

export const runLink = (service: ServiceKey, number: number | undefined) => ({
  to: servicePath(service, "runs"),
  search: { run: number ? String(number) : undefined },
});

export const serviceOf = ({ instance, appNamespace, service }: Run): ServiceKey => ({
  instance,
  appNamespace,
  name: service,
});

export const serviceRunsQuery = (service: ServiceKey, query: QueryOf<"list-service-runs">) =>
  queryOptions({
    queryKey: ["runs", serviceRef(service), query],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/services/{instance}/{appNamespace}/{name}/runs", {
          params: { path: servicePathParams(service), query },
          signal,
        }),
      ),
    meta: { topics: [serviceTopic(service), "instances"] },
  });

export const runQuery = (service: ServiceKey, number: number) =>
  queryOptions({
    queryKey: ["run", serviceRef(service), number],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/services/{instance}/{appNamespace}/{name}/runs/{number}", {
          params: { path: { ...servicePathParams(service), number } },
          signal,
        }),
      ),
    meta: { topics: [serviceTopic(service)] },
  });

export const activityQuery = (query: QueryOf<"list-runs">) =>
  queryOptions({
    queryKey: ["activity", query],
    queryFn: async ({ signal }) => ({
      ...(await unwrap(api.GET("/runs", { params: { query }, signal }))),
      request: JSON.stringify(query),
    }),
    placeholderData: keepPreviousData,
    // The server fetches commits in the background, and no event says when they have come.
    refetchInterval: ({ state }) => (state.dataUpdateCount === 1 ? 2000 : false),
    meta: { topics: ["services", "instances"] },
  });
