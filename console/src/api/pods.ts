import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "./client";
import { serviceParams, servicePathParams, serviceTopic } from "./fleet";
import type { Service } from "./types";

/** The server shares one answer from Argo CD among all viewers for this long. */
export const livePollInterval = 2000;

export const podsQuery = (service: Service) =>
  queryOptions({
    queryKey: ["pods", service.id],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/services/{instance}/{appNamespace}/{name}/pods", {
          params: serviceParams(service),
          signal,
        }),
      ),
    select: ({ items }) => items,
    meta: { topics: [serviceTopic(service)] },
    refetchInterval: livePollInterval,
  });

export const containersQuery = (service: Service, pod: string | undefined) =>
  queryOptions({
    queryKey: ["pod", service.id, pod],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/services/{instance}/{appNamespace}/{name}/pods/{pod}", {
          params: { path: { ...servicePathParams(service), pod: pod ?? "" } },
          signal,
        }),
      ),
    select: ({ containers }) => containers.map(({ name }) => name),
    enabled: Boolean(pod),
  });

/** Why logs or a shell cannot be had, known before anyone tries. */
export const accessQuery = (service: Service) =>
  queryOptions({
    queryKey: ["access", service.id],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/services/{instance}/{appNamespace}/{name}/access", {
          params: serviceParams(service),
          signal,
        }),
      ),
    meta: { topics: ["instances"] },
  });
