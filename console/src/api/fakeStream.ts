import { onTestFinished, vi } from "vitest";

/** Makes the answer to one request. It throws for a server that cannot be reached. */
export type Reply = (url: URL, signal: AbortSignal) => Response;

/** An event, as the server writes it. */
export const event = (name: string, data: unknown) => `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`;

/** A stream that sends its chunks, and is then closed, reset or held open. */
export function stream(chunks: (string | Uint8Array)[], ending: "close" | "reset" | "hold" = "close"): Reply {
  return (_, signal) => {
    const unsent = chunks.map((chunk) => (typeof chunk === "string" ? new TextEncoder().encode(chunk) : chunk));
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => signal.addEventListener("abort", () => controller.error(signal.reason)),
      pull(controller) {
        const chunk = unsent.shift();
        if (chunk) controller.enqueue(chunk);
        else if (ending === "close") controller.close();
        // A reset discards what has not been read, so it comes a moment after the last chunk.
        else if (ending === "reset") setTimeout(() => controller.error(new TypeError("network error")), 1);
      },
    });
    return new Response(body, { headers: { "Content-Type": "text/event-stream" } });
  };
}

export const problem =
  (status: number, code: string, detail: string): Reply =>
  () =>
    Response.json({ code, detail }, { status });

export const unreachable: Reply = () => {
  throw new TypeError("Failed to fetch");
};

/** For one test, fakes the clock and has `fetch` give these replies in turn. It returns the requests that are made. */
export function fakeServer(...replies: Reply[]) {
  const requests: { url: URL; at: number }[] = [];
  vi.useFakeTimers();
  vi.stubGlobal("fetch", async (address: string, { signal }: { signal: AbortSignal }) => {
    const reply = replies[requests.length] ?? unreachable;
    const url = new URL(address);
    requests.push({ url, at: performance.now() });
    return reply(url, signal);
  });
  onTestFinished(() => {
    vi.useRealTimers();
    vi.unstubAllGlobals();
    vi.restoreAllMocks();
  });
  return requests;
}

/** Runs the fake clock until the work is done. Work that goes on reconnecting fails the test. */
export async function finish<Result>(work: Promise<Result>): Promise<Result> {
  await vi.runAllTimersAsync();
  return work;
}
