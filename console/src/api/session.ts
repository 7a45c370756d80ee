import { queryOptions, useQuery } from "@tanstack/react-query";
import { answer, api, errorCode } from "./client";
import { sessionKey } from "./queryClient";
import type { Right, Session } from "./types";

/** Null when nobody is signed in. */
export const sessionQuery = queryOptions({
  queryKey: sessionKey,
  queryFn: ({ signal }): Promise<Session | null> =>
    answer(api.GET("/session", { signal })).catch((error: unknown) => {
      if (errorCode(error) === "unauthenticated") return null;
      throw error;
    }),
  staleTime: Number.POSITIVE_INFINITY,
  meta: { topics: ["instances"] },
});

export function useSession(): Session | undefined {
  return useQuery(sessionQuery).data ?? undefined;
}

/** Tells whether the person has a right anywhere. The server still checks each request. */
export function useRights(): (right: Right | undefined) => boolean {
  const session = useSession();
  return (right) => right === undefined || (session?.rights.includes(right) ?? false);
}
