import { Radio } from "@mantine/core";
import { useEffect, useRef } from "react";
import type { Schemas } from "~/api/types";
import { Revision } from "~/ui/ExternalLink";
import { Tag } from "~/ui/Status";
import { Ago } from "~/ui/Time";
import classes from "./Plan.module.css";

type Candidate = Schemas["Candidate"];

interface CandidatesProps {
  candidates: Candidate[];
  chosen: number | undefined;
  onChoose: (run: number) => void;
}

/** The deployments that a rollback can go back to, each with how it fared. */
export function Candidates({ candidates, chosen, onChoose }: CandidatesProps) {
  const list = useRef<HTMLDivElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the chosen row is found in the page
  useEffect(() => {
    list.current?.querySelector("label:has(:checked)")?.scrollIntoView({ block: "nearest" });
  }, [chosen]);
  return (
    <Radio.Group label="Go back to" value={String(chosen)} onChange={(value) => onChoose(Number(value))}>
      <div ref={list} className={classes.candidates}>
        {candidates.map((candidate, position) => (
          <Row key={candidate.run.number} {...candidate} newest={position === 0} />
        ))}
      </div>
    </Radio.Group>
  );
}

const faredTags = {
  good: <Tag tone="good">Good</Tag>,
  bad: <Tag tone="bad">Bad</Tag>,
  unknown: <Tag>Unknown</Tag>,
};

function Row({ run, fared, outcome, current, held, changes, newest }: Candidate & { newest: boolean }) {
  const subject = run.sources.find((source) => source.commit)?.commit?.subject;
  const images = run.images.map((image) => image.slice(image.lastIndexOf("/") + 1)).join(", ");
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: Radio is its input
    <label className={classes.candidate}>
      <Radio value={String(run.number)} size="xs" mt={2} />
      <span className={classes.about}>
        <span className={classes.title}>
          <span className="strong">Run {run.number}</span> <Revision revision={run.revision} /> {faredTags[fared]}
          {current && <Tag tone="busy">{newest ? "Running now" : "Same as now"}</Tag>}
          <span className="truncate">{subject ?? images}</span>
        </span>
        <span className="muted">
          {outcome} {!held && "Argo CD no longer holds it."}
        </span>
        {changes.length > 0 && (
          <span className="muted">
            With <span className="mono">{changes.join(", ")}</span>
          </span>
        )}
      </span>
      <span className="muted">
        <Ago time={run.finishedAt ?? run.startedAt} />
      </span>
    </label>
  );
}
