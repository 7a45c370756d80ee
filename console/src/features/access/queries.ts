import { queryOptions, useMutation } from "@tanstack/react-query";
import { answer, api } from "~/api/client";
import { refreshTopics } from "~/api/queryClient";

// Access is not in the event stream.
const polled = { refetchInterval: 15_000, staleTime: 0, meta: { topics: ["access"] } };

export const grantsQuery = queryOptions({
  ...polled,
  queryKey: ["grants"],
  queryFn: ({ signal }) => answer(api.GET("/grants", { signal })),
});

export const tokensQuery = queryOptions({
  ...polled,
  queryKey: ["tokens"],
  queryFn: ({ signal }) => answer(api.GET("/tokens", { signal })),
});

export const peopleQuery = queryOptions({
  ...polled,
  queryKey: ["people"],
  queryFn: ({ signal }) => answer(api.GET("/people", { signal })),
});

export const sessionsQuery = (all: boolean) =>
  queryOptions({
    ...polled,
    queryKey: ["sessions", all],
    queryFn: ({ signal }) => answer(api.GET("/sessions", { params: { query: { all } }, signal })),
  });

export const userAccessQuery = (user: string, group: string[]) =>
  queryOptions({
    ...polled,
    queryKey: ["user-access", user, group],
    queryFn: ({ signal }) => answer(api.GET("/access", { params: { query: { user, group } }, signal })),
  });

export function useAccessChange<Result>(send: () => Promise<Result>, done?: () => void) {
  return useMutation({
    mutationFn: send,
    gcTime: 0, // a result may be a token
    onSuccess: () => {
      void refreshTopics("access");
      done?.();
    },
  });
}
