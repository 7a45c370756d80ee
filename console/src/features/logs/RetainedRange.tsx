import { NativeSelect } from "@mantine/core";
import { clamp } from "@mantine/hooks";
import { hour, toTimestamp } from "~/lib/time";
import { useUrlState } from "~/lib/url";
import { TimeInput } from "~/ui/TimeInput";
import type { LogQuery } from "./useLog";

/** The view takes this many of the newest matches. A download has them all. */
export const retainedTail = 10_000;

const periods = [
  { value: "", label: "All that is kept" },
  { value: "1", label: "An hour" },
  { value: "24", label: "A day" },
  { value: "168", label: "A week" },
  { value: "672", label: "Four weeks" },
];

/** Keeps a mistyped address within the times that a Date can hold. */
const maxHours = 100_000;

function readRange(url: Pick<URLSearchParams, "get">) {
  const until = Date.parse(url.get("until") ?? "");
  const hours = Number(url.get("hours")) || 0;
  return { hours: clamp(hours, 0, maxHours), until: until > 0 ? until : undefined };
}

export function retainedRange(url: Pick<URLSearchParams, "get">): LogQuery {
  const { hours, until } = readRange(url);
  if (until === undefined) return { since: hours ? `${hours}h` : undefined };
  const since = hours ? toTimestamp(until - hours * hour) : undefined;
  return { since, until: toTimestamp(until) };
}

export function RetainedRange() {
  const [url, update] = useUrlState();
  const { hours, until } = readRange(url);
  return (
    <>
      <NativeSelect
        size="xs"
        aria-label="Period"
        value={hours ? String(hours) : ""}
        onChange={(event) => update({ hours: event.currentTarget.value })}
        data={periods}
      />
      <span className="muted">up to</span>
      <TimeInput
        size="xs"
        aria-label="Up to"
        title="Leave it empty for now"
        defaultValue={until}
        onChange={(time) => update({ until: time })}
      />
    </>
  );
}
