import type { Schemas } from "./types";

export type Problem = Partial<Schemas["ErrorReply"]>;

/** A request that failed. The message is fit to show. */
export class ApiError extends Error {
  constructor(
    message: string,
    /** The problem's code, or "offline" when no answer came. */
    readonly code: string,
    readonly status: number,
    /** Argosy's own refusal. Without one, the request may have been carried out. */
    readonly problem?: Problem,
  ) {
    super(message);
  }
}

export const errorCode = (error: unknown) => (error instanceof ApiError ? error.code : undefined);

export const problemOf = (error: unknown) => (error instanceof ApiError ? error.problem : undefined);

const codesByStatus: Record<number, string> = { 401: "unauthenticated", 403: "forbidden", 404: "not-found" };

/** Turns a failed response into an ApiError. A gateway's page is no problem document, and is not shown. */
export function toApiError(response: Response, body: unknown): ApiError {
  const problem: Problem = typeof body === "object" && body !== null ? body : {};
  return new ApiError(
    problem.detail ??
      `The server answered with status ${response.status}. Check that Argosy is running behind this address.`,
    problem.code ?? codesByStatus[response.status] ?? "unavailable",
    response.status,
    problem.code && problem,
  );
}
