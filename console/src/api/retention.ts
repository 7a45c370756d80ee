import { queryOptions, useMutation } from "@tanstack/react-query";
import { answer, api } from "./client";
import { serviceParams, serviceRef } from "./fleet";
import { refreshTopics } from "./queryClient";
import type { Schemas, ServiceKey } from "./types";

export type Retained = Schemas["RetainedLogs"];

const topic = "log-retention";
const current = { meta: { topics: [topic] }, refetchInterval: 5000 };
const path = "/services/{instance}/{appNamespace}/{name}/log-retention";

export const retentionQuery = queryOptions({
  queryKey: [topic],
  queryFn: ({ signal }) => answer(api.GET("/log-retention", { signal })),
  ...current,
});

export const retainedQuery = (service: ServiceKey) =>
  queryOptions({
    queryKey: [topic, serviceRef(service)],
    queryFn: ({ signal }) => answer(api.GET(path, { params: serviceParams(service), signal })),
    ...current,
  });

export const useSetService = () =>
  useMutation({
    mutationFn: ({ service, setting }: { service: ServiceKey; setting: Retained["setting"] }) =>
      answer(api.PUT(path, { params: serviceParams(service), body: { setting } })),
    onSuccess: () => refreshTopics(topic),
  });

export const useSetEnvironment = () =>
  useMutation({
    mutationFn: ({ id, enabled }: { id: string; enabled: boolean }) =>
      answer(api.PUT("/environments/{id}/log-retention", { params: { path: { id } }, body: { enabled } })),
    onSuccess: () => refreshTopics(topic),
  });
