import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "./client";
import { serviceParams } from "./fleet";
import type { Service } from "./types";

export const usageQuery = (service: Service) =>
  queryOptions({
    queryKey: ["usage", service.id],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/services/{instance}/{appNamespace}/{name}/metrics", {
          params: serviceParams(service),
          signal,
        }),
      ),
    select: ({ items }) => items,
    meta: { topics: ["topology"] },
    retry: false,
    refetchInterval: ({ state }) => (state.error ? 30_000 : 5000),
  });

export const usageHistoryQuery = (service: Service) =>
  queryOptions({
    queryKey: ["usage-history", service.id],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/services/{instance}/{appNamespace}/{name}/metrics/history", {
          params: serviceParams(service),
          signal,
        }),
      ),
    select: ({ items }) => items,
    refetchInterval: 15_000,
  });
