import type { ApiError } from "~/api/errors";
import { followStream, type StreamHandlers } from "~/api/eventStream";
import type { LogLine } from "./buffer";

interface LogHandlers {
  onState: (state: "open" | "reconnecting") => void;
  onLines: (lines: LogLine[]) => void;
}

/** The codes of failures that may pass by themselves. */
const transientCodes = ["offline", "unavailable", "internal"];

/**
 * Reads the log at an address until it ends or the signal aborts, and gives the error if it was cut short.
 * A followed log that has opened once reconnects by itself, and the server goes on after the last event's id.
 */
export async function readLog(
  address: string,
  { onState, onLines }: LogHandlers,
  signal: AbortSignal,
): Promise<Error | undefined> {
  const url = new URL(address);
  const following = url.searchParams.has("follow");
  let opened = false;
  let failure: ApiError | undefined;

  const handlers: StreamHandlers = {
    url: () => url.href,
    lastEvent: "end",
    onOpen() {
      opened = true;
      onState("open");
    },
    onEvent(name, data, id) {
      if (id) url.searchParams.set("after", id);
      if (name === "lines") onLines(data as LogLine[]);
    },
    onBreak(error) {
      if (!following || !opened || !transientCodes.includes(error.code)) {
        failure = error;
        return "stop";
      }
      onState("reconnecting");
      return "reconnect";
    },
  };
  await followStream(handlers, signal);
  return failure?.code === "offline" ? new Error("The connection to Argosy broke before the log's end.") : failure;
}
