import { expect, expectAccessible, serviceRow, test } from "../support/test";

test("an environment lists its services, and keeps a description and labels", async ({ page, fleet: _ }) => {
  await page.goto("/environments");
  const project = page.getByRole("region", { name: "Argo CD Integration" });
  await expect(project).toContainText("18 services");
  await expectAccessible(page);
  await project.getByRole("link", { name: /^finance/ }).click();
  await expect(page.getByRole("table").getByRole("link")).toHaveText(["ledger", "reports"]);

  await page.getByRole("button", { name: "Edit details" }).click();
  await page.getByLabel("Description").fill("Books & <i>ledgers</i>");
  for (const position of [1, 2]) {
    await page.getByRole("button", { name: "Add a label" }).click();
    await page.getByLabel(`Name of label ${position}`).fill("team");
    await page.getByLabel(`Value of label ${position}`).fill("money");
  }
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("alert")).toContainText("given twice");
  await page.getByRole("button", { name: "Remove label 2" }).click();
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);

  await page.reload();
  await expect(page.getByText("Books & <i>ledgers</i>")).toBeVisible();
  await expect(page.getByText("team=money")).toBeVisible();
});

test("the console asks about unclassified clusters, and the answer makes their environments production", async ({
  page,
  fleet: _,
}) => {
  await page.goto("/");
  await page.getByRole("link", { name: "Classify" }).click();
  const classOfMain = page.getByRole("group", { name: "Class of main" });
  await expect(classOfMain).toBeVisible();
  await expectAccessible(page);
  await classOfMain.getByRole("button", { name: "Production" }).click();
  await expect(classOfMain.getByRole("button", { name: "Production" })).toHaveAttribute("aria-pressed", "true");

  await page.goto("/services?environmentType=PRODUCTION");
  await expect(serviceRow(page, "storefront")).toBeVisible();
  await expect(serviceRow(page, "base-apps-staging")).toHaveCount(0);
});

test("a destination is mapped to a new cluster", async ({ page, fleet: _ }) => {
  await page.goto("/settings/argocd/instances/main");
  await page.getByRole("button", { name: "Map staging" }).click();
  await page.getByRole("combobox", { name: "Cluster" }).fill("eu-test");
  await page.getByRole("button", { name: "Add the cluster and map" }).click();
  await expect(page.getByRole("row", { name: /^staging/ })).toContainText("eu-test");

  await page.goto("/services?cluster=eu-test");
  await expect(page.getByRole("table").getByRole("link")).toHaveText(["base-apps-staging", "web"]);
});

test("the API reference is drawn from the server's own description", async ({ page }) => {
  await page.goto("/reference?search=facets");
  await page.getByText("/services/facets").click();
  await expect(page.getByText("KEY=VALUE, or KEY for any value.")).toBeVisible();
  await expectAccessible(page);
});
