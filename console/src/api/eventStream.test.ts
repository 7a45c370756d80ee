import { expect, test, vi } from "vitest";
import { followStream, type StreamHandlers } from "./eventStream";
import { event, fakeServer, finish, problem, type Reply, stream, unreachable } from "./fakeStream";

const end = event("end", {});

/** Follows a stream, and notes all that its handlers hear. */
function follow(overrides: Partial<StreamHandlers> = {}) {
  const heard: string[] = [];
  const abort = new AbortController();
  const handlers: StreamHandlers = {
    url: () => "http://argosy.test/stream",
    lastEvent: "end",
    onOpen: () => heard.push("open"),
    onEvent: (name, data) => heard.push(`${name} ${data}`),
    onBreak(error) {
      heard.push(`break ${error.code}`);
      return "reconnect";
    },
    ...overrides,
  };
  return { heard, abort, done: followStream(handlers, abort.signal) };
}

const delays = (requests: { at: number }[]) => requests.slice(1).map(({ at }, i) => at - (requests[i]?.at ?? 0));

test("an event is whole wherever the network splits it, even within a character", async () => {
  const bytes = new TextEncoder().encode(`${event("say", "naïve ⛵")}:\n\n${event("say", "two")}${end}`);
  fakeServer(stream([...bytes].map((byte) => Uint8Array.of(byte))));
  const { heard, done } = follow();
  await finish(done);
  expect(heard).toEqual(["open", "say naïve ⛵", "say two"]);
});

test.each(["close", "reset"] as const)("an event that a %s cuts at any point is dropped", async (ending) => {
  const cut = event("say", "cut");
  for (let length = 1; length < cut.length; length++) {
    fakeServer(stream([event("say", "one") + cut.slice(0, length)], ending), stream([event("say", "two"), end]));
    const { heard, done } = follow();
    await finish(done);
    expect(heard).toEqual(["open", "say one", "break offline", "open", "say two"]);
  }
});

test("a break says why, and only a real stream counts as open", async () => {
  const page =
    (status: number): Reply =>
    () =>
      new Response("<html>", { status, headers: { "Content-Type": "text/html" } });
  const failure = stream([event("failure", { code: "internal" })]);
  fakeServer(unreachable, page(502), page(200), problem(403, "forbidden", "No."), failure, stream([end]));
  const { heard, done } = follow();
  await finish(done);
  expect(heard).toEqual([
    "break offline",
    "break unavailable",
    "break offline",
    "break forbidden",
    "open",
    "break internal",
    "open",
  ]);
});

test.each([
  [0, [500, 1000, 2000, 4000, 8000, 10_000, 10_000]],
  [0.5, [375, 750, 1500, 3000, 6000, 7500, 7500]],
])("the delay doubles up to a limit, less a jitter of %d", async (random, expected) => {
  // A connection that breaks at once is no recovery.
  const requests = fakeServer(...Array(4).fill(unreachable), ...Array(3).fill(stream([])), stream([end]));
  vi.spyOn(Math, "random").mockReturnValue(random);
  await finish(follow().done);
  expect(delays(requests)).toEqual(expected);
});

test("the delay starts afresh after a connection that lasted", async () => {
  const lastsAMinute: Reply = () => {
    const body = new ReadableStream({ start: (controller) => void setTimeout(() => controller.close(), 60_000) });
    return new Response(body, { headers: { "Content-Type": "text/event-stream" } });
  };
  const requests = fakeServer(unreachable, unreachable, lastsAMinute, stream([end]));
  vi.spyOn(Math, "random").mockReturnValue(0);
  await finish(follow().done);
  expect(delays(requests)).toEqual([500, 1000, 60_000 + 500]);
});

test.each([
  ["reading", stream([], "hold"), ["open"]],
  ["waiting to reconnect", unreachable, ["break offline"]],
])("an abort while %s ends it at once, and leaves no timer", async (_, reply, expected) => {
  const requests = fakeServer(reply);
  const { heard, abort, done } = follow();
  await vi.advanceTimersByTimeAsync(100);
  abort.abort();
  await done;
  expect(heard).toEqual(expected);
  expect(requests).toHaveLength(1);
  expect(vi.getTimerCount()).toBe(0);
});

test("a handler's own fault is reported, and the stream goes on", async () => {
  fakeServer(stream([event("say", "one")], "hold"), stream([end]));
  const reportError = vi.fn();
  vi.stubGlobal("reportError", reportError);
  const fault = new Error("a fault");
  const { heard, done } = follow({
    onEvent() {
      throw fault;
    },
  });
  await finish(done);
  expect(reportError).toHaveBeenCalledExactlyOnceWith(fault);
  expect(heard).toEqual(["open", "break offline", "open"]);
});
