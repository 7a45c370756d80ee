import { Link } from "@tanstack/react-router";
import { formatNumber } from "~/lib/format";
import { type Counts as CountsByStatus, StatusBar, StatusMark, statuses } from "~/ui/Status";
import classes from "./Overview.module.css";

const meanings = {
  failed: "Degraded, missing or sync failed",
  running: "Syncing or progressing",
  pending: "Out of sync or unknown",
  cancelled: "Suspended",
  success: "Healthy and synced",
};

export function Counts({ counts }: { counts: CountsByStatus }) {
  return (
    <section className={classes.counts} aria-label="Services by status">
      {statuses.map((status) => (
        <Link key={status} to="/services" search={{ status }} className={classes.count}>
          <StatusMark status={status} />
          <span className={classes.figure} data-zero={!counts[status] || undefined}>
            {formatNumber(counts[status] ?? 0)}
          </span>
          <span className={`truncate ${classes.meaning}`}>{meanings[status]}</span>
        </Link>
      ))}
      <div className={classes.bar}>
        <StatusBar counts={counts} />
      </div>
    </section>
  );
}
