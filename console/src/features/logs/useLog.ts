import { useEffect, useState } from "react";
import { ApiError, apiUrl, toApiError } from "~/api/client";
import { servicePath } from "~/api/fleet";
import type { ServiceKey } from "~/api/types";
import { stringifySearch } from "~/lib/url";
import { LogBuffer, type LogLine, type Snapshot } from "./buffer";

export type LogState = "connecting" | "open" | "reconnecting" | "ended";
export type LogQuery = Partial<
  Record<
    "pod" | "container" | "follow" | "previous" | "tail" | "since" | "until" | "search" | "source" | "format",
    string
  >
>;

export const logUrl = (service: ServiceKey, query: LogQuery) =>
  apiUrl(servicePath(service, "logs")) + stringifySearch(query);

const drawPause = 100;
/** How far back a reconnect starts, for pods whose clocks or lines lag behind the newest. */
const overlap = 30_000;

/** Times have up to nine decimals, more than a Date holds. Padded, they compare as text. */
const comparable = (time = "") => time.slice(0, 19) + time.slice(20, -1).padEnd(9, "0");

/** Remembers how far each container's log has been read, to skip what a reconnect sends again. */
class Positions {
  newest = "";
  private readonly streams = new Map<string, { time: string; seen: number; skip?: number }>();

  resume() {
    for (const position of this.streams.values()) position.skip = position.seen;
  }

  isNew(line: LogLine): boolean {
    if (line.notice) return true;
    const [stream, time] = [`${line.pod}/${line.container}`, comparable(line.time)];
    const position = this.streams.get(stream);
    if (!position || time > position.time) {
      this.streams.set(stream, { time, seen: 1 });
      if (line.time && line.time > this.newest) this.newest = line.time;
      return true;
    }
    if (time < position.time) return position.skip === undefined;
    if (position.skip) {
      position.skip--;
      return false;
    }
    position.seen++;
    return true;
  }
}

/** Reads one connection, and tells whether the log ended rather than the connection. */
async function read(
  url: string,
  signal: AbortSignal,
  onOpen: () => void,
  onLines: (lines: LogLine[]) => void,
): Promise<boolean> {
  const response = await fetch(url, { signal });
  if (!response.ok || !response.body) throw toApiError(response, await response.json().catch(() => {}));
  onOpen();
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { done, value } = await reader.read();
    if (done) return false;
    const events = (rest + value).split("\n\n");
    rest = events.pop() ?? "";
    for (const event of events) {
      const [, name, data = ""] = /^event: (\w+)\ndata: (.*)$/s.exec(event) ?? [];
      if (name === "lines") onLines(JSON.parse(data));
      if (name === "end") return true;
      if (name === "failure") throw toApiError(response, JSON.parse(data));
    }
  }
}

const empty = new LogBuffer().snapshot();

/** Reads a service's log. A followed one reconnects by itself. */
export function useLog(service: ServiceKey, query: LogQuery, attempt: number) {
  const [snapshot, setSnapshot] = useState<Snapshot>(empty);
  const [state, setState] = useState<LogState>("connecting");
  const [error, setError] = useState<Error>();
  const address = logUrl(service, query);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new attempt starts it over
  useEffect(() => {
    const abort = new AbortController();
    const [buffer, positions, url] = [new LogBuffer(), new Positions(), new URL(address)];
    let draw: number | undefined;
    let opened = false;

    function add(lines: LogLine[]) {
      for (const line of lines) if (positions.isNew(line)) buffer.add(line);
      draw ??= window.setTimeout(() => {
        draw = undefined;
        setSnapshot(buffer.snapshot());
      }, drawPause);
    }

    function open() {
      opened = true;
      setState("open");
    }

    async function follow() {
      while (!abort.signal.aborted) {
        const outcome = await read(url.href, abort.signal, open, add).catch((cause: Error) => cause);
        if (abort.signal.aborted) return;
        const lasting = outcome instanceof ApiError && !["unavailable", "internal"].includes(outcome.code);
        if (outcome === true || lasting || !opened || !url.searchParams.has("follow")) {
          if (outcome !== true)
            setError(
              outcome instanceof ApiError ? outcome : new Error("The connection to Argosy broke before the log's end."),
            );
          setSnapshot(buffer.snapshot());
          return setState("ended");
        }
        setState("reconnecting");
        positions.resume();
        if (positions.newest) {
          url.searchParams.set("since", new Date(Date.parse(positions.newest) - overlap).toISOString());
          url.searchParams.delete("tail");
        }
        await new Promise((resolve) => window.setTimeout(resolve, 1000));
      }
    }

    setSnapshot(empty);
    setError(undefined);
    setState("connecting");
    void follow();
    return () => {
      abort.abort();
      window.clearTimeout(draw);
    };
  }, [address, attempt]);

  return { snapshot, state, error };
}
