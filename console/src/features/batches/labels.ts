import {
  IconBan,
  IconCircle,
  IconCircleCheckFilled,
  IconCircleXFilled,
  IconClock,
  IconPlayerSkipForward,
  IconPlugConnectedX,
  IconProgress,
} from "@tabler/icons-react";
import type { Batch } from "~/api/types";
import { plural } from "~/lib/format";
import type { Appearance } from "~/ui/Status";

export type Step = Batch["steps"][number];

export const verbs: Record<Batch["kind"], string> = {
  sync: "Sync",
  refresh: "Refresh",
  rollback: "Roll back",
  pause: "Pause",
  resume: "Resume",
};

export const stateAppearances: Record<Batch["state"] | Step["state"], Appearance> = {
  failed: { label: "Failed", tone: "bad", icon: IconCircleXFilled },
  interrupted: { label: "Interrupted", tone: "warn", icon: IconPlugConnectedX },
  succeeded: { label: "Succeeded", tone: "good", icon: IconCircleCheckFilled },
  running: { label: "Running", tone: "busy", icon: IconProgress },
  planned: { label: "Planned", tone: "neutral", icon: IconCircle },
  queued: { label: "Queued", tone: "neutral", icon: IconClock },
  stopped: { label: "Stopped", tone: "neutral", icon: IconBan },
  "not-run": { label: "Not run", tone: "neutral", icon: IconBan },
  skipped: { label: "Skipped", tone: "neutral", icon: IconPlayerSkipForward },
};

export const isActive = (batch: Batch) => batch.state === "queued" || batch.state === "running";

/** The states that some step is in, with how many are. */
export const countsOf = ({ counts }: Batch) =>
  Object.entries(stateAppearances).flatMap(([state, appearance]) =>
    counts[state] ? [{ state, appearance, count: counts[state] }] : [],
  );

export const describeCounts = (batch: Batch) =>
  countsOf(batch)
    .map(({ appearance, count }) => `${count} ${appearance.label.toLowerCase()}`)
    .join(", ");

export function titleOf(batch: Batch): string {
  const size = countsOf(batch).reduce((sum, { state, count }) => sum + (state === "skipped" ? 0 : count), 0);
  return `${batch.dryRun ? "Dry-run" : verbs[batch.kind]} ${plural(size, "service")}`;
}
