import { expect, test } from "../support/test";

const hostile = `MARK<img src=x data-planted><a href="javascript:x" data-planted>'"&amp;\u001b]8;;javascript:x\u0007\u001b[2J`;
const shown = "MARK<img src=x data-planted>";

test("markup in names, labels, commits and logs stays text on every page", async ({ page, argo, argosy }) => {
  const application = {
    metadata: {
      labels: { [hostile]: hostile },
      annotations: { owner: hostile, runbook: `javascript:${hostile}` },
    },
    spec: { project: hostile, destination: { name: hostile, server: "", namespace: hostile } },
  };
  await argo.do("add", { name: "web", application, workload: { image: `${hostile}:1`, config: { key: hostile } } });
  await argo.do("add", { name: hostile.replaceAll("/", ""), application, workload: { name: "other" } });
  await argosy.connect(argo, { title: hostile });
  await argo.do("push", { name: "web", message: hostile, workload: { cause: "crash-loop" } });
  await argosy.api("POST", "/services/main/argocd/web/sync", { confirm: true, reason: hostile });
  const service = () => argosy.api<{ health: string }>("GET", "/services/main/argocd/web");
  await expect.poll(async () => (await service()).health).toBe("Degraded");
  for (const pod of await argo.do<string[]>("pods", { name: "web" })) {
    await argo.do("log", { name: "web", pod, lines: [hostile] });
  }

  const tabs = ["", "/runs", "/timeline", "/manifest", "/logs"].map((tab) => `/services/main/argocd/web${tab}`);
  const pages = ["/", "/services", "/environments", "/activity", "/timeline", "/versions", "/clusters", "/audit"];
  for (const path of [...pages, "/settings/argocd", "/settings/argocd/instances/main", ...tabs]) {
    await test.step(path, async () => {
      await page.goto(path);
      const place = path.endsWith("/logs")
        ? page.getByRole("region", { name: "Log", exact: true })
        : page.getByRole("main");
      await expect(place).toContainText(shown);
      await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
      await expect(page.locator("[data-planted], [href^='javascript:' i]")).toHaveCount(0);
    });
  }
});
