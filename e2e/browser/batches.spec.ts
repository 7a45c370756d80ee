import { connectStaging } from "../support/runs";
import { expect, expectAccessible, test } from "../support/test";

test("a selection syncs staging first, and a failing member stops production", async ({ page, argo, argosy }) => {
  await argo.do("cluster", {
    cluster: { name: "live", server: "https://live.example.com", labels: { tier: "production" } },
  });
  await argo.do("add", {
    name: "a-live",
    application: { spec: { destination: { server: "https://live.example.com" } } },
  });
  for (const name of ["good", "hooked", "left-out"]) await argo.do("add", { name });
  await argo.do("push", { name: "hooked", workload: { cause: "hook-fails" } });
  await connectStaging(argosy, argo, { productionLabel: "tier=production" });

  await page.goto("/services");
  for (const name of ["a-live", "good", "hooked"]) await page.getByLabel(`Select ${name}`).check();
  await page.getByRole("region", { name: "Selection" }).getByRole("button", { name: "Sync" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Canaries first").fill("1");
  await expect(dialog.getByRole("region", { name: /^\d\./ })).toHaveText([
    /Canary.*good/,
    /Staging.*hooked/,
    /Production.*a-live/,
  ]);
  await expect(dialog.getByRole("button", { name: "Sync 3 services" })).toBeDisabled();
  await dialog.getByLabel("I understand").check();
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Sync 3 services" }).click();

  await expect(page).toHaveURL(/\/batches\/\w+$/);
  await page.reload();
  await expect(page.getByRole("status", { name: "State" })).toHaveText("Failed");
  await expect(page.getByRole("main").getByRole("listitem")).toHaveText([
    /Succeeded.*good/,
    /Failed.*hooked/,
    /Not run.*a-live/,
  ]);
  await expectAccessible(page);
  expect(await argosy.api("GET", "/services/main/argocd/a-live/runs")).toMatchObject({ total: 1 });

  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Batches" }).click();
  await expect(page.getByRole("main").getByRole("listitem")).toContainText("1 failed, 1 succeeded, 1 not run");
});

test("a batch on a filter touches only the services that its plan showed", async ({ page, argo, argosy }) => {
  for (const name of ["shop-a", "shop-b", "other"]) await argo.do("add", { name, autoSync: true });
  await argo.do("add", { name: "shop-manual" });
  await connectStaging(argosy, argo);
  await page.goto("/services?search=shop-");
  await page.getByLabel("Select all that match").check();
  await page.getByRole("region", { name: "Selection" }).getByRole("button", { name: "Pause" }).click();
  await expect(page.getByRole("region", { name: "Skipped" })).toContainText(/shop-manual.*already off/);

  await argo.do("add", { name: "shop-late", autoSync: true });
  await expect.poll(() => argosy.api("GET", "/services")).toMatchObject({ total: 5 });
  await page.getByRole("button", { name: "Pause 2 services" }).click();
  await expect(page.getByRole("status", { name: "State" })).toHaveText("Succeeded");
  expect(await argosy.api("GET", "/services?flag=paused")).toMatchObject({
    items: [{ name: "shop-a" }, { name: "shop-b" }],
  });
});
