import type { Page } from "@playwright/test";
import { expect, test } from "../../e2e/support/test";

/** Runs the work while recording the time between frames. Gives the 95th percentile and the longest. */
async function frames(page: Page, work: () => Promise<void>) {
  const recording = await page.evaluateHandle(() => {
    const state = { gaps: [] as number[], on: true };
    let last = performance.now();
    requestAnimationFrame(function frame() {
      state.gaps.push(performance.now() - last);
      last = performance.now();
      if (state.on) requestAnimationFrame(frame);
    });
    return state;
  });
  await work();
  const gaps = await recording.evaluate((state) => {
    state.on = false;
    return state.gaps.sort((a, b) => a - b);
  });
  return { p95: Math.round(gaps[Math.floor(gaps.length * 0.95)] ?? 0), longest: Math.round(gaps.at(-1) ?? 0) };
}

test("a tree of 1,500 resources against one of 15", async ({ page, argo, argosy }) => {
  const sizes = [15, 1500];
  for (const configMaps of sizes) await argo.do("add", { name: `app${configMaps}`, workload: { configMaps } });
  await argosy.connect(argo);
  const results: Record<string, object> = {};
  for (const size of sizes) {
    await page.goto(`/services/main/argocd/app${size}/manifest`, { waitUntil: "commit" });
    const drawn = await page.waitForFunction(() => {
      const [reply] = performance.getEntriesByType("resource").filter(({ name }) => name.endsWith("/resources"));
      return reply && document.querySelector("[role=treeitem]") && performance.now() - reply.startTime;
    });
    const scrolling = await frames(page, () =>
      page.getByRole("tree").evaluate(async (tree) => {
        for (let step = 0; step < 120; step++) {
          tree.scrollTop += 200;
          await new Promise(requestAnimationFrame);
        }
      }),
    );
    const searching = await frames(page, async () => {
      await page.getByLabel("Search resources").pressSequentially("-0012", { delay: 150 });
      await expect(page.getByRole("treeitem")).toHaveCount(1);
    });
    results[`${size} resources`] = {
      "request to first row, ms": Math.round(Number(await drawn.jsonValue())),
      "scrolling, p95 frame": scrolling.p95,
      "searching, longest frame": searching.longest,
    };
  }
  console.table(results);
});

test("a log at 5,000 lines a second, up to and past 100,000, against one at 50", async ({ page, argo, argosy }) => {
  await argo.do("add", { name: "web" });
  await argosy.connect(argo);
  await page.goto("/services/main/argocd/web/logs");
  await expect(page.getByRole("status", { name: "Log state" })).toHaveText("Following");
  const results: Record<string, object> = {};
  let sent = 0;
  for (const [rate, seconds] of [
    [50, 5],
    [5000, 22],
  ] as const) {
    const began = Date.now();
    let lag = 0;
    const { p95, longest } = await frames(page, async () => {
      for (let tick = 1; tick <= seconds * 10; tick++) {
        const lines = Array.from(
          { length: rate / 10 },
          () => `level=info msg="request served" path=/api/orders status=200 line=${++sent};`,
        );
        await argo.do("log", { name: "web", lines });
        await new Promise((resolve) => setTimeout(resolve, began + tick * 100 - Date.now()));
      }
      const finished = Date.now();
      await page.waitForFunction(
        (last) => document.querySelector("[aria-label=Log]")?.textContent?.includes(last),
        `line=${sent};`,
      );
      lag = Date.now() - finished;
    });
    results[`${rate} lines/s`] = {
      "p95 frame, ms": p95,
      "longest frame, ms": longest,
      "behind at the end, ms": lag,
      elements: await page.locator("*").count(),
    };
  }
  await expect(page.getByText(/^100,0\d\d lines; the .* before them/)).toBeVisible();
  const searching = await frames(page, async () => {
    await page.getByLabel("Search the log").fill(`line=${sent - 90_000};`);
    await expect(page.getByText(/^1 of 100,0/)).toBeVisible();
  });
  results["searching 100,000"] = { "p95 frame, ms": searching.p95, "longest frame, ms": searching.longest };
  console.table(results);
});
