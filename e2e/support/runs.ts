import { expect, type Page } from "@playwright/test";
import type { Argosy } from "./argosy";
import type { Simulator } from "./simulator";

/** A run's entry on a service's Runs tab. */
export function runEntry(page: Page, number: number) {
  return page
    .getByRole("list", { name: "Runs" })
    .getByRole("listitem")
    .filter({ has: page.getByText(`Run ${number}`, { exact: true }) });
}

/** Says that the instance's host cluster is staging, so that actions there ask for no confirmation. */
export async function connectStaging(argosy: Argosy, argo: Simulator, settings = {}) {
  await argosy.connect(argo, settings);
  await argosy.api("PATCH", "/clusters/main", { production: false });
}

/** Waits until Argosy has seen a service's run end. */
export async function awaitRun(argosy: Argosy, name: string, number: number, status = "success") {
  await expect
    .poll(() => argosy.api("GET", `/services/main/argocd/${name}`), { intervals: [100] })
    .toMatchObject({ lastOperation: { number, status } });
}

/** Releases a version of a service without auto-sync, and waits until it is deployed as that run. */
export async function release(argosy: Argosy, argo: Simulator, name: string, number: number, cause = "") {
  const workload = { image: `registry.example.com/acme/${name}:${number}.0.0`, cause };
  const revision = await argo.do<string>("push", { name, message: `Release ${number}.0.0`, workload });
  await argo.do("sync", { name });
  await awaitRun(argosy, name, number);
  await awaitHealth(argosy, name, number, cause ? "Degraded" : "Healthy");
  return revision;
}

export async function awaitHealth(argosy: Argosy, name: string, number: number, healthAfter: string) {
  await expect
    .poll(() => argosy.api("GET", `/services/main/argocd/${name}/runs/${number}`), { intervals: [100] })
    .toMatchObject({ healthAfter });
}

/** A second person, who posts to the API with a token of their own. */
export async function colleague(argosy: Argosy, name: string) {
  const { token } = await argosy.api<{ token: string }>("POST", "/tokens", { name, role: "operator" });
  return (path: string, body: object = {}) => argosy.api("POST", path, body, token);
}
