import { expect, expectAccessible, test } from "../support/test";

test("a rule is previewed and added, fires, and is silenced", async ({ page, fleet }) => {
  await page.goto("/alerts?view=rules");
  await page.getByRole("button", { name: "Add a rule" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("For, in minutes").fill("0");
  await expect(dialog.getByText("Last week this would have fired 0 times.")).toBeVisible();
  await dialog.getByLabel("URL").fill("nonsense");
  await dialog.getByRole("button", { name: "Add", exact: true }).click();
  await expect(dialog.getByRole("alert")).toContainText("must start with http");
  await expectAccessible(page);
  await dialog.getByLabel("URL").fill("");
  await dialog.getByRole("button", { name: "Add", exact: true }).click();
  await expect(page.getByRole("table", { name: "Alert rules" })).toContainText("degraded");

  await fleet.do("fail", { name: "payments", cause: "image-pull" });
  await page.getByRole("button", { name: "Firing" }).click();
  const alert = page.getByRole("list", { name: "Firing alerts" }).getByRole("listitem").filter({ hasText: "payments" });
  await alert.getByRole("button", { name: "Silence" }).click({ timeout: 30_000 });
  await dialog.getByLabel("Reason").fill("<b>Known</b>");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("list", { name: "Silences" })).toContainText("<b>Known</b>");
  await expectAccessible(page);
});

test("the timeline tells what changed before a failure, and the dashboard counts it", async ({ page, fleet }) => {
  await fleet.do("fail", { name: "payments", cause: "hook-fails" });
  await page.goto("/services/main/argocd/payments/timeline");
  await page.getByRole("link", { name: /What changed in staging/ }).click();
  await expect(page.getByRole("row").filter({ hasText: "Run 4 failed" })).toContainText("payments");
  await expectAccessible(page);

  await page.goto("/services/main/argocd/payments/dashboard");
  await expect(page.getByText("25%", { exact: true })).toBeVisible();
  await page.getByRole("button", { name: "See 1 failed change" }).click();
  await expect(page.getByRole("table", { name: "Failed changes" })).toContainText("payments #4");
  await expectAccessible(page);
});
