import type { Instance, InstanceInput } from "~/api/types";
import { fromPairs, toPairs } from "~/ui/PairsInput";

/** What the form holds while it is being filled in. */
export type Draft = ReturnType<typeof draftOf>;

export function draftOf(instance?: Instance) {
  return {
    name: instance?.name ?? "",
    title: instance && instance.title !== instance.name ? instance.title : "",
    url: instance?.url ?? "",
    token: "",
    cluster: instance?.cluster ?? "",
    project: instance?.project ?? "",
    insecure: instance?.insecure ?? false,
    ca: instance?.ca ?? "",
    viaAgent: instance?.viaAgent ?? false,
    readOnly: instance?.readOnly ?? false,
    headers: toPairs(instance?.headers),
    organizations: instance?.organizations ?? [],
    applications: instance?.applications ?? [],
    refreshIntervalSeconds: (instance?.refreshIntervalSeconds ?? 30) as number | string,
    productionLabel: instance?.productionLabel ?? "",
  };
}

export function inputOf({ headers, token, refreshIntervalSeconds, name, ...rest }: Draft): InstanceInput {
  return {
    ...rest,
    name: name.trim(),
    token: token.trim() || undefined,
    headers: fromPairs(headers, "header"),
    refreshIntervalSeconds: refreshIntervalSeconds === "" ? undefined : Number(refreshIntervalSeconds),
  };
}

const normalizeUrl = (url: string) => url.trim().replace(/\/+$/, "");

export const changesUrl = (draft: Draft, instance: Instance) => normalizeUrl(draft.url) !== instance.url;
