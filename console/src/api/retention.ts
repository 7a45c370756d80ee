import { queryOptions, useMutation } from "@tanstack/react-query";
import { api, unwrap } from "./client";
import { serviceParams, serviceRef } from "./fleet";
import { refreshTopics } from "./queryClient";
import type { Schemas, ServiceKey } from "./types";

/** Whether a service's logs are retained, and how much is held. */
export type Retained = Schemas["RetainedLogs"];

const topic = "log-retention";
const polled = { meta: { topics: [topic] }, refetchInterval: 5000 };
const path = "/services/{instance}/{appNamespace}/{name}/log-retention";

export const retentionQuery = queryOptions({
  queryKey: [topic],
  queryFn: ({ signal }) => unwrap(api.GET("/log-retention", { signal })),
  ...polled,
});

export const retainedQuery = (service: ServiceKey) =>
  queryOptions({
    queryKey: [topic, serviceRef(service)],
    queryFn: ({ signal }) => unwrap(api.GET(path, { params: serviceParams(service), signal })),
    ...polled,
  });

/** Turns retention on or off for a service, or leaves it to its environment. */
export const useSetServiceRetention = () =>
  useMutation({
    mutationFn: ({ service, setting }: { service: ServiceKey; setting: Retained["setting"] }) =>
      unwrap(api.PUT(path, { params: serviceParams(service), body: { setting } })),
    onSuccess: () => refreshTopics(topic),
  });

/** Turns retention on or off for all services of an environment. */
export const useSetEnvironmentRetention = () =>
  useMutation({
    mutationFn: ({ id, enabled }: { id: string; enabled: boolean }) =>
      unwrap(api.PUT("/environments/{id}/log-retention", { params: { path: { id } }, body: { enabled } })),
    onSuccess: () => refreshTopics(topic),
  });
