import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "~/api/client";

// Access is not in the event stream.
const polled = { refetchInterval: 15_000, staleTime: 0, meta: { topics: ["access"] } };

export const grantsQuery = queryOptions({
  ...polled,
  queryKey: ["grants"],
  queryFn: ({ signal }) => unwrap(api.GET("/grants", { signal })),
});

export const tokensQuery = queryOptions({
  ...polled,
  queryKey: ["tokens"],
  queryFn: ({ signal }) => unwrap(api.GET("/tokens", { signal })),
});

export const peopleQuery = queryOptions({
  ...polled,
  queryKey: ["people"],
  queryFn: ({ signal }) => unwrap(api.GET("/people", { signal })),
});

export const sessionsQuery = (all: boolean) =>
  queryOptions({
    ...polled,
    queryKey: ["sessions", all],
    queryFn: ({ signal }) => unwrap(api.GET("/sessions", { params: { query: { all } }, signal })),
  });

export const userAccessQuery = (user: string, group: string[]) =>
  queryOptions({
    ...polled,
    queryKey: ["user-access", user, group],
    queryFn: ({ signal }) => unwrap(api.GET("/access", { params: { query: { user, group } }, signal })),
  });
