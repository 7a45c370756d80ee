import { NativeSelect, TextInput } from "@mantine/core";
import { useUrlState } from "~/lib/url";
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

function readRange(url: Pick<URLSearchParams, "get">) {
  const until = Date.parse(url.get("until") ?? "");
  return { hours: Math.min(Math.max(0, Number(url.get("hours")) || 0), 1e5), until: until > 0 ? until : undefined };
}

export function retainedRange(url: Pick<URLSearchParams, "get">): LogQuery {
  const { hours, until } = readRange(url);
  if (until === undefined) return { since: hours ? `${hours}h` : undefined };
  const since = hours ? new Date(until - hours * 3_600_000).toISOString() : undefined;
  return { since, until: new Date(until).toISOString() };
}

/** The address holds UTC, so that a shared link means the same everywhere. */
const asLocal = (time: number) =>
  new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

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
      <TextInput
        size="xs"
        type="datetime-local"
        aria-label="Up to"
        title="Leave it empty for now"
        max="9999-12-31T23:59"
        defaultValue={until === undefined ? "" : asLocal(until)}
        onChange={({ currentTarget: { value } }) => update({ until: value && new Date(value).toISOString() })}
      />
    </>
  );
}
