import { useQuery } from "@tanstack/react-query";
import { facetsQuery } from "~/api/fleet";
import { useUrlState } from "~/lib/url";
import { FilterMenu } from "./FilterMenu";

const places = [
  ["environmentType", "Type"],
  ["env", "Environment"],
  ["cluster", "Cluster"],
] as const;

export const readPlaces = (params: URLSearchParams) => ({
  environmentType: params.getAll("environmentType"),
  env: params.getAll("env"),
  cluster: params.getAll("cluster"),
});

/** Filters by where services run, for pages that list something else. Counts of services would mislead there. */
export function PlaceFilters() {
  const [params, update] = useUrlState();
  const facets = useQuery(facetsQuery({})).data?.facets;
  return places.map(([name, label]) => (
    <FilterMenu
      key={name}
      label={label}
      options={(facets?.[name] ?? []).map(({ value }) => ({ value }))}
      selected={params.getAll(name)}
      onChange={(values) => update({ [name]: values, after: undefined })}
    />
  ));
}
