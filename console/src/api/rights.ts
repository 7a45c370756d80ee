import type { Right, Schemas, Service, Session } from "./types";

/** A service, or as much as is known of one. What is left out is taken to be within any limit. */
export type Place = Partial<
  Pick<
    Service,
    "instance" | "project" | "argoProject" | "cluster" | "environment" | "environmentType" | "unclassified" | "labels"
  >
>;

/** A cluster that nobody has classified counts as production. */
export const countsAsProduction = (place: Place) =>
  place.environmentType === "PRODUCTION" || place.unclassified === true;

function covers(limit: Schemas["Limit"], place: Place): boolean {
  const within = (allowed: string[] | undefined, value: string | undefined) =>
    !allowed?.length || value === undefined || allowed.includes(value);
  const { labels } = place;
  return (
    within(limit.instances, place.instance) &&
    within(limit.projects, place.project) &&
    within(limit.argoProjects, place.argoProject) &&
    within(limit.clusters, place.cluster) &&
    within(limit.namespaces, place.environment) &&
    within(limit.environmentTypes, countsAsProduction(place) ? "PRODUCTION" : place.environmentType) &&
    (!labels || Object.entries(limit.labels ?? {}).every(([key, value]) => labels[key] === value))
  );
}

/** Whether any of the grants gives the right there. It decides only what to offer; the server enforces it. */
export function hasRight({ grants }: Session, right: Right, place: Place): boolean {
  return grants.some(({ rights, limit = {} }) => rights.includes(right) && covers(limit, place));
}

export function placeOf({ project, cluster, namespace, type, unclassified }: Schemas["Environment"]): Place {
  return { project, cluster, environment: namespace, environmentType: type, unclassified };
}
