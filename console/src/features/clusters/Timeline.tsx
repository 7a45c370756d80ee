import { NativeSelect } from "@mantine/core";
import { IconGitBranch, IconGitCommit } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import type { Schemas } from "~/api/types";
import { plural, shortRevision } from "~/lib/format";
import { formatDuration, formatTime, secondsBetween } from "~/lib/time";
import { useUrlState } from "~/lib/url";
import { Notice } from "~/ui/Notice";
import { Panel } from "~/ui/Page";
import { Empty, Loaded } from "~/ui/States";
import { Mark, statusAppearances } from "~/ui/Status";
import { Ago, Elapsed } from "~/ui/Time";
import classes from "./Cluster.module.css";
import { timelineLabel } from "./marks";
import { timelinesQuery } from "./queries";

type Timeline = Schemas["Timeline"];
type Step = Schemas["TimelineStep"];

const stageTitles: Record<string, string> = {
  create: "Provisioning",
  update: "Update",
  register: "Registration with Argo CD",
  deregister: "Removal from Argo CD",
  delete: "Deletion",
  applications: "Applications appear",
  healthy: "All healthy",
  gone: "Applications gone",
};

export function Timelines({ cluster }: { cluster: string }) {
  const [search, update] = useUrlState();
  const query = useQuery(timelinesQuery(cluster));
  const all = query.data?.items ?? [];
  const shown = all.find(({ id }) => id === search.get("run")) ?? all[0];
  return (
    <Panel
      title="Timeline"
      note={shown && <Total timeline={shown} />}
      actions={
        all.length > 1 && (
          <NativeSelect
            aria-label="Which run of the reconciler"
            data={all.map((one) => ({ value: one.id, label: `${timelineLabel(one)}, ${formatTime(one.startedAt)}` }))}
            value={shown?.id}
            onChange={({ currentTarget: { value } }) => update({ run: value === all[0]?.id ? undefined : value })}
          />
        )
      }
    >
      <Loaded query={query}>
        {() =>
          shown ? (
            <Steps key={shown.id} timeline={shown} />
          ) : (
            <Empty icon={IconGitBranch} title="Nothing reported from Git">
              Run <code>argosy reconcile</code> with <code>ARGOSY_URL</code> and <code>ARGOSY_TOKEN</code> set, and this
              cluster's way from a commit to its last healthy application shows here.
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}

function Total({ timeline }: { timeline: Timeline }) {
  const { status, startedAt, finishedAt, arrival } = timeline;
  const label = timelineLabel(timeline);
  if (status === "running" || status === "pending") {
    return (
      <>
        {label}, <Elapsed since={startedAt} /> so far
      </>
    );
  }
  const end = arrival.filter((step) => step.status !== "cancelled").at(-1)?.finishedAt ?? finishedAt ?? startedAt;
  return `${label} ${status === "failed" ? "after" : "in"} ${duration(startedAt, end)}`;
}

function duration(from: string, to: string) {
  const seconds = Math.max(0, secondsBetween(from, to));
  return seconds < 10 ? `${seconds.toFixed(1)}s` : formatDuration(seconds);
}

function Steps({ timeline }: { timeline: Timeline }) {
  const { commit, commitSubject, commitAuthor, committedAt, error, failedStep, steps, arrival } = timeline;
  return (
    <>
      {error && (
        <Notice tone="bad" title={failedStep ? `Failed at ${failedStep}` : "Failed"}>
          {error}
        </Notice>
      )}
      <ol className={classes.steps} aria-label="Steps">
        {commit && (
          <li>
            <Mark appearance={{ label: "Commit", tone: "neutral", icon: IconGitCommit }} iconOnly />
            <div>
              <span className="strong">{commitSubject || "Commit"}</span>
              <p className="muted">
                <span className="mono">{shortRevision(commit)}</span>
                {commitAuthor && ` by ${commitAuthor}`}
              </p>
            </div>
            <span className="muted">{committedAt && <Ago time={committedAt} />}</span>
          </li>
        )}
        {[...steps, ...arrival].map((step, position) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: steps are only added, and one may occur twice
          <StepRow key={`${position} ${step.stage}`} step={step} />
        ))}
      </ol>
    </>
  );
}

function StepRow({ step }: { step: Step }) {
  const { stage, name, status, message, startedAt, finishedAt, output = [], omitted = 0 } = step;
  const stageClass = status === "pending" ? "muted" : "strong";
  const appearance =
    status === "cancelled" ? { ...statusAppearances.cancelled, label: "Skipped" } : statusAppearances[status];
  return (
    <li data-nested={name ? "" : undefined}>
      <Mark appearance={status === "pending" ? { ...appearance, tone: "neutral" } : appearance} iconOnly />
      <div>
        <span className={name ? undefined : stageClass}>{name ?? stageTitles[stage] ?? `Hook ${stage}`}</span>
        {message && <p className="muted">{message}</p>}
        {output.length > 0 && (
          <details open={status !== "success"} className={classes.output}>
            <summary>
              {omitted > 0 && "Last "}
              {plural(output.length, "line")} of output
            </summary>
            {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
            <div tabIndex={0}>
              <pre>{output.join("\n")}</pre>
            </div>
          </details>
        )}
      </div>
      <span className="muted numeric">
        {startedAt && (finishedAt ? duration(startedAt, finishedAt) : <Elapsed since={startedAt} />)}
      </span>
    </li>
  );
}
