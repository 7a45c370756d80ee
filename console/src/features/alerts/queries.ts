import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "~/api/client";

// Alerts are not in the event stream.
const polled = { refetchInterval: 5_000, meta: { topics: ["alerts"] } };

export const alertsQuery = queryOptions({
  ...polled,
  queryKey: ["alerts"],
  queryFn: ({ signal }) => unwrap(api.GET("/alerts", { signal })),
});

export const rulesQuery = queryOptions({
  ...polled,
  queryKey: ["alert-rules"],
  queryFn: ({ signal }) => unwrap(api.GET("/alert-rules", { signal })),
});

export const silencesQuery = queryOptions({
  ...polled,
  queryKey: ["silences"],
  queryFn: ({ signal }) => unwrap(api.GET("/silences", { signal })),
});

export const deliveriesQuery = queryOptions({
  ...polled,
  queryKey: ["deliveries"],
  queryFn: ({ signal }) => unwrap(api.GET("/deliveries", { signal })),
});

export const conditionsQuery = queryOptions({
  queryKey: ["alert-conditions"],
  queryFn: ({ signal }) => unwrap(api.GET("/alert-conditions", { signal })),
  staleTime: Number.POSITIVE_INFINITY,
});
