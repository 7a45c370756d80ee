import { expect, test } from "vitest";
import { event, fakeServer, finish, problem, type Reply, stream, unreachable } from "~/api/fakeStream";
import type { LogLine } from "./buffer";
import { readLog } from "./readLog";

/** Two pods, one with its clock 20 seconds behind. Each writes the same words twice in an instant. */
const log: LogLine[] = [0, 25, 50, 75].flatMap((second) =>
  [0, 0, 20, 20].map((lag) => ({
    time: new Date(Date.UTC(2026, 2, 5, 14, 0, second - lag)).toISOString(),
    pod: lag ? "slow" : "fast",
    container: "app",
    text: `at ${second}`,
  })),
);

/** Serves the log from `after`, a line to an event. With `breakAt`, it breaks halfway through the line of that index. */
function serveLog(breakAt?: number): Reply {
  return (url, signal) => {
    const events = log.map((line, i) => `id: ${i + 1}\n${event("lines", [line])}`);
    const last = breakAt === undefined ? event("end", {}) : (events[breakAt] ?? "").slice(0, 50);
    return stream([...events.slice(Number(url.searchParams.get("after")), breakAt), last])(url, signal);
  };
}

async function read(query: string) {
  const lines: LogLine[] = [];
  const states: string[] = [];
  const handlers = {
    onLines: (batch: LogLine[]) => lines.push(...batch),
    onState: (state: string) => states.push(state),
  };
  const error = await finish(readLog(`http://argosy.test/logs?${query}`, handlers, new AbortController().signal));
  return { lines, states, error };
}

test("a followed log neither loses nor repeats a line, wherever two breaks fall", async () => {
  for (const first of log.keys()) {
    for (const second of log.keys()) {
      fakeServer(serveLog(first), unreachable, serveLog(second), serveLog());
      const { lines, error } = await read("follow=true");
      expect({ lines, error }, `breaks at ${first} and ${second}`).toEqual({ lines: log, error: undefined });
    }
  }
});

test("a reconnect is shown, outlasts a passing failure, and asks only for what follows", async () => {
  const requests = fakeServer(serveLog(13), problem(503, "unavailable", "Starting."), serveLog());
  const { states } = await read("follow=true&tail=1000");
  expect(states).toEqual(["open", "reconnecting", "reconnecting", "open"]);
  expect(Object.fromEntries(requests[2]?.url.searchParams ?? [])).toEqual({
    follow: "true",
    tail: "1000",
    after: "13",
  });
});

test("a log that is not followed says that it was cut short, and keeps its lines", async () => {
  fakeServer(serveLog(3), serveLog());
  const { lines, error } = await read("tail=1000");
  expect(lines).toEqual(log.slice(0, 3));
  expect(error?.message).toBe("The connection to Argosy broke before the log's end.");
});

test.each([
  ["never opened", [problem(503, "unavailable", "The reason.")]],
  ["is refused on reconnecting", [serveLog(3), problem(403, "forbidden", "The reason.")]],
  ["fails for good midway", [stream([event("failure", { code: "not-found", detail: "The reason." })])]],
])("a followed log that %s ends with the server's reason", async (_, replies) => {
  fakeServer(...replies, serveLog());
  const { error } = await read("follow=true");
  expect(error?.message).toBe("The reason.");
});
