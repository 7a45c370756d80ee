import createClient from "openapi-fetch";
import { ApiError, toApiError } from "./errors";
import type { paths } from "./schema";

/** The absolute URL of an API path, which holds under a sub-path too. For streams and downloads. */
export function apiUrl(path: string): string {
  return new URL(`api/v1${path}`, document.baseURI).href;
}

type Routes = { [Path in keyof paths as Path extends `/api/v1${infer Below}` ? Below : never]: paths[Path] };

/** Typed from the OpenAPI file. Wrap each call in `unwrap`. */
export const api = createClient<Routes>({ baseUrl: apiUrl("") });

/** Gives a call's data, or throws an ApiError. */
export async function unwrap<Data>(call: Promise<{ data?: Data; error?: unknown; response: Response }>): Promise<Data> {
  const { data, error, response } = await call.catch((cause: unknown) => {
    if (cause instanceof DOMException && cause.name === "AbortError") throw cause;
    const message =
      cause instanceof SyntaxError
        ? "The answer did not come from Argosy. If a gateway wants you to sign in again, reload the page."
        : "Argosy did not answer. Check your connection, and that the server is running.";
    throw new ApiError(message, "offline", 0);
  });
  if (!response.ok) throw toApiError(response, error);
  return data as Data;
}

/** Reads JSON from a route that the OpenAPI file does not describe. */
export function fetchJson<Data>(path: string, signal: AbortSignal): Promise<Data> {
  return unwrap<Data>(
    fetch(apiUrl(path), { signal }).then(async (response) =>
      response.ok
        ? { response, data: await response.json() }
        : { response, error: await response.json().catch(() => {}) },
    ),
  );
}
