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
