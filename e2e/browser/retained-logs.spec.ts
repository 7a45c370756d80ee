import { expect, expectAccessible, test } from "../support/test";

test("a deleted service's last words are found in its retained logs", async ({ page, fleet }) => {
  test.slow();
  await fleet.do("log", { name: "storefront", lines: ["<b>Last</b> words"] });
  await page.goto("/services/main/argocd/storefront/logs");
  await page.getByRole("group", { name: "Source" }).getByText("Retained").click();
  await page.getByRole("button", { name: "Retain logs" }).click();
  await expect(page.getByText("New lines are not being retained")).toBeHidden();

  const log = page.getByRole("region", { name: "Log", exact: true });
  await page.getByLabel("Search the log").fill("last</B> words");
  await expect(async () => {
    await page.getByRole("button", { name: "Search again" }).click();
    await expect(log).toContainText("<b>Last</b> words", { timeout: 1000 });
  }).toPass();
  await expectAccessible(page);

  await fleet.do("delete", { name: "storefront" });
  await expect(page.getByRole("group", { name: "Source" })).toBeHidden();
  await page.reload();
  await expect(log).toContainText("<b>Last</b> words");
  await page.getByLabel("Up to").fill("2020-01-01T00:00");
  await expect(log).toContainText("no longer collected");
  await expect(log).not.toContainText("words");
});

test("logs are retained for a whole environment", async ({ page, fleet: _ }) => {
  await page.goto("/retained-logs");
  await expect(page.getByText("No logs are retained")).toBeVisible();
  await page.getByRole("combobox", { name: "Environment" }).selectOption({ index: 1 });
  await page.getByRole("button", { name: "Retain logs" }).click();
  const services = page.getByRole("table", { name: "Services" });
  await expect(services).toContainText("Reading");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Turn off" }).click();
  await expect(page.getByRole("table", { name: "Environments" })).toBeHidden();
  await expect(page.getByText(/^Reading \d/)).toHaveCount(0);
});
