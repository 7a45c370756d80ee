import { formatMoment, plural } from "~/lib/format";
import type { Retained } from "./queries";

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** How collection is going, in a few words. */
export function collection({ enabled, problem, limited, streams, droppedBefore }: Retained): string {
  const dropped = droppedBefore ? `. The size cap dropped lines up to ${formatMoment(droppedBefore)}` : "";
  if (!enabled) return `Not collected${dropped}`;
  return problem ?? `Reading ${plural(streams, "container")}${limited ? ", at the limit of streams" : ""}${dropped}`;
}
