import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "./client";
import { errorCode } from "./errors";
import { clustersQuery } from "./fleet";
import { sessionKey } from "./queryClient";
import { hasRight, type Place } from "./rights";
import type { Right, Session } from "./types";

/** Null when nobody is signed in. */
export const sessionQuery = queryOptions({
  queryKey: sessionKey,
  queryFn: ({ signal }): Promise<Session | null> =>
    unwrap(api.GET("/session", { signal })).catch((error: unknown) => {
      if (errorCode(error) === "unauthenticated") return null;
      throw error;
    }),
  staleTime: Number.POSITIVE_INFINITY,
  meta: { topics: ["instances"] },
});

/** Who is signed in, and with which grants. */
export function useSession(): Session | undefined {
  return useQuery(sessionQuery).data ?? undefined;
}

export const signInMethodsQuery = queryOptions({
  queryKey: ["sign-in-methods"],
  queryFn: ({ signal }) => unwrap(api.GET("/session/methods", { signal })),
});

/** Tells whether the person has a right on a service, or without one anywhere. The server still checks each request. */
export function useRights(): (right: Right | undefined, on?: Place) => boolean {
  const session = useSession();
  return (right, on = {}) => right === undefined || (session !== undefined && hasRight(session, right, on));
}

/** useRights for rows that name a service's cluster but not its type. */
export function useRightsByCluster(): (right: Right, on: Place) => boolean {
  const may = useRights();
  const enabled = useSession()?.grants.some(({ limit }) => limit?.environmentTypes?.length) ?? false;
  const clusters = useQuery({ ...clustersQuery, enabled }).data?.items;
  return (right, on) => {
    const cluster = clusters?.find(
      ({ name, instance }) => name === on.cluster && (!instance || instance === on.instance),
    );
    const environmentType = cluster && (cluster.production || cluster.unclassified ? "PRODUCTION" : "STAGING");
    return may(right, { ...on, environmentType });
  };
}
