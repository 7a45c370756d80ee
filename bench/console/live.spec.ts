import { get } from "node:http";
import { expect, test } from "../../e2e/support/test";
import { median } from "./measure";

const viewers = 200;
const changesASecond = 200;
const seconds = 20;
/** One change in ten is to a row on the screen. */
const rowsOnScreen = 10;

const crowdName = (n: number) =>
  `service-${String(Math.floor(n / 50)).padStart(4, "0")}-cluster-${String(n % 50).padStart(2, "0")}`;

// The other viewers only read their streams. BenchmarkViewers in bench/fleet has all of them fetch pages too.
test("a change in Argo CD to a row on the screen", async ({ page, argo, argosy }) => {
  await argo.do("crowd", { count: 10_000 });
  await argosy.connect(argo);
  const streams = [];
  for (let n = 1; n < viewers; n++) {
    const { token } = await argosy.api<{ token: string }>("POST", "/tokens", { name: `viewer-${n}`, role: "viewer" });
    const headers = { Authorization: `Bearer ${token}` };
    streams.push(get(`${argosy.url}/api/v1/stream`, { headers }, (reply) => reply.resume()).on("error", () => {}));
  }
  await page.goto("/services");
  await expect(page.locator("tbody a").first()).toBeVisible();
  const shownAt = await page.evaluateHandle(() => {
    const shownAt: Record<string, number> = {};
    requestAnimationFrame(function look() {
      for (const cell of document.querySelectorAll("td[data-column=targetVersion]"))
        shownAt[cell.textContent] ??= Date.now();
      requestAnimationFrame(look);
    });
    return shownAt;
  });

  const madeAt = new Map<string, number>();
  const patches = [];
  for (let n = 0, start = Date.now(); n < seconds * changesASecond; n++) {
    await new Promise((done) => setTimeout(done, start + (n * 1000) / changesASecond - Date.now()));
    const version = `a${n.toString(16).padStart(6, "0")}`;
    const onScreen = n % 10 === 0;
    if (onScreen) madeAt.set(version, Date.now());
    const name = crowdName(onScreen ? (n / 10) % rowsOnScreen : 1000 + n);
    const sync = { status: "Synced", revision: version.padEnd(40, "0") };
    patches.push(argo.do("patch", { name, application: { status: { sync } } }));
  }
  await Promise.all(patches);
  await page.waitForTimeout(3000);
  for (const stream of streams) stream.destroy();

  // A change that a later one overtook counts as never shown.
  const shown = await shownAt.jsonValue();
  const delays = [...madeAt].map(([version, at]) => (shown[version] ?? Infinity) - at).sort((a, b) => a - b);
  console.table({ "p50, ms": median(delays), "p99, ms": delays[Math.floor(delays.length * 0.99)] });
});
