import { useLocation, useParams, useRouter } from "@tanstack/react-router";
import { useCallback, useMemo } from "react";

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
    for (const item of [value ?? []].flat()) if (item !== "") params.append(key, item);
  }
  return params.size > 0 ? `?${params}` : "";
}

/** Keeps a view's state in the URL. An update changes only the keys given; an empty value removes one. */
export function useUrlState(): [URLSearchParams, (changes: SearchValues) => void] {
  const router = useRouter();
  const search = useLocation({ select: (location) => location.searchStr });
  const update = useCallback(
    (changes: SearchValues) => {
      const { pathname, search } = router.history.location;
      router.history.replace(pathname + stringifySearch({ ...parseSearch(search), ...changes }));
    },
    [router],
  );
  return [useMemo(() => new URLSearchParams(search), [search]), update];
}

/** The parameters in the route's path, by name. */
export function usePathParams<Params extends Record<string, string | undefined>>(): Params {
  return useParams({ strict: false });
}

/** Gives the URL only if it is a web address. Links come from annotations, which anyone may write. */
export function webUrl(url: string | undefined): string | undefined {
  return url && /^https?:\/\//i.test(url) ? url : undefined;
}
