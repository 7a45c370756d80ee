import type { Retained } from "~/api/retention";
import { formatMoment, plural } from "~/lib/format";

/** How collection is going, in a few words. */
export function collection({ enabled, problem, limited, streams, droppedBefore }: Retained): string {
  const dropped = droppedBefore ? `. The size cap dropped lines up to ${formatMoment(droppedBefore)}` : "";
  if (!enabled) return `Not collected${dropped}`;
  return problem ?? `Reading ${plural(streams, "container")}${limited ? ", at the limit of streams" : ""}${dropped}`;
}
