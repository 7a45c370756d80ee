import { queryOptions, useMutation } from "@tanstack/react-query";
import { answer, api } from "~/api/client";
import { refreshTopics } from "~/api/queryClient";

// Alerts are not in the event stream.
const polled = { refetchInterval: 5_000, meta: { topics: ["alerts"] } };

export const alertsQuery = queryOptions({
  ...polled,
  queryKey: ["alerts"],
  queryFn: ({ signal }) => answer(api.GET("/alerts", { signal })),
});

export const rulesQuery = queryOptions({
  ...polled,
  queryKey: ["alert-rules"],
  queryFn: ({ signal }) => answer(api.GET("/alert-rules", { signal })),
});

export const silencesQuery = queryOptions({
  ...polled,
  queryKey: ["silences"],
  queryFn: ({ signal }) => answer(api.GET("/silences", { signal })),
});

export const deliveriesQuery = queryOptions({
  ...polled,
  queryKey: ["deliveries"],
  queryFn: ({ signal }) => answer(api.GET("/deliveries", { signal })),
});

export const conditionsQuery = queryOptions({
  queryKey: ["alert-conditions"],
  queryFn: ({ signal }) => answer(api.GET("/alert-conditions", { signal })),
  staleTime: Number.POSITIVE_INFINITY,
});

/** A write that the page's lists then show. */
export function useAlertChange<Input = void>(send: (input: Input) => Promise<unknown>, done?: () => void) {
  return useMutation({
    mutationFn: send,
    onSuccess: () => {
      refreshTopics("alerts");
      done?.();
    },
  });
}
