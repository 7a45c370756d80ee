import type { Retained } from "~/api/retention";
import { plural } from "~/lib/format";
import { formatTime } from "~/lib/time";

/** How collection is going, in a few words. */
export function collection({ enabled, problem, limited, streams, droppedBefore }: Retained): string {
  const dropped = droppedBefore ? `. The size cap dropped lines up to ${formatTime(droppedBefore)}` : "";
  if (!enabled) return `Not collected${dropped}`;
  return problem ?? `Reading ${plural(streams, "container")}${limited ? ", at the limit of streams" : ""}${dropped}`;
}
