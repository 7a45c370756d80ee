import type { Retained } from "~/api/retention";
import { formatBytes, plural } from "~/lib/format";
import { formatTime } from "~/lib/time";

/** How collection is going, in a few words. */
export function describeCollection({ enabled, problem, limited, streams, droppedBefore }: Retained): string {
  const dropped = droppedBefore ? `. The size cap dropped lines up to ${formatTime(droppedBefore)}` : "";
  if (!enabled) return `Not collected${dropped}`;
  return problem ?? `Reading ${plural(streams, "container")}${limited ? ", at the limit of streams" : ""}${dropped}`;
}

export function describeLimits({
  retentionSeconds,
  maxBytes,
  streamLimit,
  exporting,
}: {
  retentionSeconds: number;
  maxBytes: number;
  streamLimit: number;
  exporting: boolean;
}): string {
  const days = plural(Number((retentionSeconds / 86400).toFixed(2)), "day");
  const containers = plural(streamLimit, "container");
  const limits = `Lines are kept for ${days}, in up to ${formatBytes(maxBytes)}, from up to ${containers} of each instance.`;
  return exporting ? `${limits} They are also exported over OTLP.` : limits;
}
