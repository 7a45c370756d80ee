import { useLocation, useParams, useRouter } from "@tanstack/react-router";
import { useCallback, useMemo } from "react";

/** A query string by key. A list is a repeated key. */
export type SearchValues = Record<string, string | readonly string[] | undefined>;

/** Reads a query string as the API does: everything is text, and a list is a repeated key. */
export function parseSearch(search: string): SearchValues {
  const params = new URLSearchParams(search);
  return Object.fromEntries(
    [...new Set(params.keys())].map((key) => {
      const values = params.getAll(key);
      return [key, values.length === 1 ? values[0] : values];
    }),
  );
}

export function stringifySearch(search: SearchValues): string {
  const params = new URLSearchParams();
  for (const [key, value] of Object.entries(search)) {
    const items = [value ?? []].flat().filter((item) => item !== "");
    for (const item of items) params.append(key, item);
  }
  return params.size > 0 ? `?${params}` : "";
}

/** An address with some keys of its query string changed. */
export function withSearch({ pathname, search }: { pathname: string; search: string }, changes: SearchValues): string {
  return pathname + stringifySearch({ ...parseSearch(search), ...changes });
}

/** Keeps a view's state in the URL. An update changes only the keys given; an empty value removes one. */
export function useUrlState(): [URLSearchParams, (changes: SearchValues) => void] {
  const router = useRouter();
  const search = useLocation({ select: (location) => location.searchStr });
  const update = useCallback(
    (changes: SearchValues) => {
      router.history.replace(withSearch(router.history.location, changes));
    },
    [router],
  );
  const params = useMemo(() => new URLSearchParams(search), [search]);
  return [params, update];
}

/** The parameters in the route's path, by name. */
export function usePathParams<Params extends Record<string, string | undefined>>(): Params {
  return useParams({ strict: false });
}

/** Gives the URL only if it is a web address. Links come from annotations, which anyone may write. */
export function webUrl(url: string | undefined): string | undefined {
  return url && /^https?:\/\//i.test(url) ? url : undefined;
}
