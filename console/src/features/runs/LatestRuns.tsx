import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { activityQuery, runKey, runLink, serviceOf } from "~/api/runs";
import type { Run } from "~/api/types";
import { shortRevision } from "~/lib/format";
import { useHoverOrFocus, useStableRows } from "~/lib/useStableRows";
import { Panel } from "~/ui/Page";
import { Row, Rows, rowLink } from "~/ui/Rows";
import { Loaded } from "~/ui/States";
import { Mark, runAppearance } from "~/ui/Status";
import { Ago } from "~/ui/Time";

function kindOf(run: Run): string {
  if (run.dryRun) return "Dry run of";
  return run.kind === "rollback" ? "Rollback to" : "Sync to";
}

export default function LatestRuns() {
  const query = useQuery({ ...activityQuery({ limit: 6 }), refetchInterval: false });
  const { active, handlers } = useHoverOrFocus();
  const { rows } = useStableRows(query.data?.items ?? [], active, "latest", runKey);
  if (query.data?.total === 0) return null;
  return (
    <Panel
      title="Latest runs"
      flush
      actions={
        <Link className="link muted" to="/activity">
          See all
        </Link>
      }
    >
      <Loaded query={query}>
        {() => (
          <Rows {...handlers}>
            {rows.map((run) => (
              <Row
                key={runKey(run)}
                icon={<Mark appearance={runAppearance(run)} iconOnly />}
                title={
                  <Link className={rowLink} {...runLink(serviceOf(run), run.number)}>
                    {run.service}
                  </Link>
                }
                end={<Ago time={run.startedAt} />}
              >
                <p className="truncate">
                  {kindOf(run)} <code>{shortRevision(run.revision) || "its target"}</code>
                  {run.actor && ` by ${run.actor}`}
                </p>
              </Row>
            ))}
          </Rows>
        )}
      </Loaded>
    </Panel>
  );
}
