import { useEffect, useState } from "react";
import { apiUrl } from "~/api/client";
import { servicePath } from "~/api/fleet";
import type { ServiceKey } from "~/api/types";
import { stringifySearch } from "~/lib/url";
import { LogBuffer, type LogLine, type Snapshot } from "./buffer";
import { readLog } from "./readLog";

export type LogState = "connecting" | "open" | "reconnecting" | "ended";
/** The query string of the API's log route. */
export type LogQuery = Partial<
  Record<
    "pod" | "container" | "follow" | "previous" | "tail" | "since" | "until" | "search" | "source" | "format",
    string
  >
>;

export const logUrl = (service: ServiceKey, query: LogQuery) =>
  apiUrl(servicePath(service, "logs")) + stringifySearch(query);

/** Lines are gathered for this many milliseconds, so that a busy log does not render for each. */
const renderDelay = 100;

const empty = new LogBuffer().snapshot();

/** Reads a service's log into a buffer for the view. A new query or a new `attempt` starts it over. */
export function useLog(service: ServiceKey, query: LogQuery, attempt: number) {
  const [snapshot, setSnapshot] = useState<Snapshot>(empty);
  const [state, setState] = useState<LogState>("connecting");
  const [error, setError] = useState<Error>();
  const address = logUrl(service, query);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new attempt starts it over
  useEffect(() => {
    const abort = new AbortController();
    const buffer = new LogBuffer();
    let renderTimer: number | undefined;

    function onLines(lines: LogLine[]) {
      for (const line of lines) buffer.add(line);
      renderTimer ??= window.setTimeout(() => {
        renderTimer = undefined;
        setSnapshot(buffer.snapshot());
      }, renderDelay);
    }

    async function read() {
      function onState(state: LogState) {
        if (state === "reconnecting") buffer.forgetState();
        setState(state);
      }
      const failure = await readLog(address, { onState, onLines }, abort.signal);
      if (abort.signal.aborted) return;
      setError(failure);
      setSnapshot(buffer.snapshot());
      setState("ended");
    }

    setSnapshot(empty);
    setError(undefined);
    setState("connecting");
    void read();
    return () => {
      abort.abort();
      window.clearTimeout(renderTimer);
    };
  }, [address, attempt]);

  return { snapshot, state, error };
}
