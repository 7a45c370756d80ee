import type { Page } from "@playwright/test";
import { expect, test } from "../../e2e/support/test";

const rounds = 7;

/** Opens the table afresh. Gives the median time to its first row, and what the page then holds. */
async function measure(page: Page, services: number) {
  const times: number[] = [];
  for (let round = 0; round < rounds; round++) {
    await page.goto("/services", { waitUntil: "commit" });
    const shown = await page.waitForFunction(() => document.querySelector("tbody a") && performance.now());
    times.push(Number(await shown.jsonValue()));
  }
  await expect(page.getByRole("table")).toHaveAttribute("aria-rowcount", String(services + 1));
  const chromium = await page.context().newCDPSession(page);
  await chromium.send("HeapProfiler.collectGarbage");
  return {
    "first row, ms": times.sort((a, b) => a - b)[rounds >> 1] ?? 0,
    "rows in the page": await page.locator("tbody a").count(),
    elements: await page.locator("*").count(),
    "heap, MB": (await chromium.send("Runtime.getHeapUsage")).usedSize / 2 ** 20,
  };
}

test("the table of 10,000 services against that of 100", async ({ page, argo, argosy }) => {
  await argo.do("crowd", { count: 100 });
  await argosy.connect(argo);
  const small = await measure(page, 100);

  await page.goto("about:blank");
  await argosy.api("DELETE", "/instances/main");
  await argo.do("crowd", { count: 10_000 });
  await argosy.connect(argo);
  const large = await measure(page, 10_000);

  const round = (value: number) => Number(value.toFixed(2));
  const names = Object.keys(small) as (keyof typeof small)[];
  console.table(
    Object.fromEntries(
      names.map((name) => [
        name,
        { "100": round(small[name]), "10,000": round(large[name]), ratio: round(large[name] / small[name]) },
      ]),
    ),
  );
});
