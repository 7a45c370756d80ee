import { spawn } from "node:child_process";
import { join } from "node:path";
import { expect, expectAccessible, test } from "../support/test";

test("the console gives the command that installs an agent, and shows it come and go", async ({ page, argosy }) => {
  await argosy.api("POST", "/clusters", { name: "edge" });
  await page.goto("/clusters/edge");
  await page.getByRole("button", { name: "Install the agent" }).click();
  await page.getByLabel("Image").fill("registry.example.com/argosy:1.0");
  await page.getByRole("button", { name: "Make the command" }).click();
  const status = page.getByRole("dialog").getByRole("status");
  await expect(status).toHaveText("Waiting for the agent");
  await expectAccessible(page);
  const command = await page.getByRole("dialog").locator("pre").innerText();
  expect(command).toContain(`"--server=${argosy.url}"`);
  expect(command).not.toContain("pods/exec");

  const program = join(import.meta.dirname, "../../bin/argosy");
  const agent = spawn(program, ["agent", "--server", argosy.url, "--token-file", "-"], { env: {} });
  try {
    agent.stdin.end(/argosy_agent_\w+/.exec(command)?.[0]);
    await expect(status).toHaveText("Agent connected");
    await page.getByRole("button", { name: "Done" }).click();
    await expect(page.getByText("The agent has no access to Kubernetes")).toBeVisible();
  } finally {
    agent.kill("SIGKILL");
  }
  await expect(page.getByText("The agent was lost")).toBeVisible();
});

test("a timeline follows the reconciler's reports, and names the step that failed", async ({ page, argosy }) => {
  const startedAt = new Date().toISOString();
  const report = (status: string, rest: object) =>
    argosy.api("PUT", "/clusters/edge/reports/one", {
      timeline: {
        action: "create",
        startedAt,
        steps: [{ stage: "onCreate", name: "seed / keys / copy", status, startedAt, output: ["<b>copying</b>"] }],
        ...rest,
      },
    });
  await page.goto("/clusters");
  await report("running", {});
  await expect(page.getByRole("row", { name: /^edge/ })).toContainText("Creating");
  await page.getByRole("link", { name: "edge" }).click();
  await expect(page.getByText("<b>copying</b>")).toBeVisible();
  await report("failed", { finishedAt: startedAt, error: "exit status 3" });
  await expect(page.getByText("Failed at onCreate: seed / keys / copy")).toBeVisible();
  await expectAccessible(page);
});

test("without access to the cluster, the console says so and shows no usage", async ({ page, fleet: _ }) => {
  await page.goto("/services/main/argocd/storefront/pods");
  await page.getByRole("link", { name: "See why" }).click();
  await expect(page.getByText("No access to the cluster")).toBeVisible();
});

test.describe("in the demo", () => {
  test.use({ serveFlags: ["--demo"] });

  test("pods have their usage, and charts of the last hour with runs marked", async ({ page, argosy }) => {
    await page.goto("/clusters");
    await expect(page.getByRole("row", { name: /^prod-eu/ })).toContainText("Agent connected");
    await page.goto("/services/production/argocd/storefront-prod-eu/pods");
    await expect(page.getByRole("img", { name: /of the limit, 512Mi|of the request, 128Mi/ }).first()).toBeVisible();
    await argosy.api("POST", "/services/staging/argocd/catalog-staging/sync", {});
    await page.goto("/services/staging/argocd/catalog-staging/metrics");
    await expect(page.getByRole("img", { name: /^CPU of each pod/ })).toContainText(/Run \d+/);
    await expectAccessible(page);
  });
});
