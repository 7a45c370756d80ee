import { Button, Checkbox } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "~/api/client";
import { resourceId, serviceParams, serviceTopic } from "~/api/fleet";
import type { Schemas, Service } from "~/api/types";
import { plural } from "~/lib/format";
import { toggleEntry } from "~/lib/maps";
import type { Options } from "~/ui/OptionCheckboxes";
import { Panel } from "~/ui/Page";
import { Loaded } from "~/ui/States";
import { Tag } from "~/ui/Status";
import classes from "./SyncPreview.module.css";

type Change = Schemas["PlannedChange"];

/** The resources to sync, by key. Undefined stands for all of them. */
export type Chosen = Map<string, Schemas["ResourceRef"]> | undefined;

interface SyncPreviewProps {
  service: Service;
  options: Options;
  /** One for each source. With none, it previews the target. */
  revisions: string[] | undefined;
  chosen: Chosen;
  onChoose: (chosen: Chosen) => void;
}

const initialRows = 200;

export function SyncPreview({ service, options, revisions, chosen, onChoose }: SyncPreviewProps) {
  const [limit, setLimit] = useState(initialRows);
  const query = useQuery({
    queryKey: ["sync-preview", service.id, revisions],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/services/{instance}/{appNamespace}/{name}/sync-preview", {
          params: { ...serviceParams(service), query: { revision: revisions } },
          signal,
        }),
      ),
    gcTime: 0,
    meta: { topics: [serviceTopic(service)] },
  });
  const all = query.data?.items ?? [];
  const listed = all.filter(({ change }) => change !== (chosen ? "hook" : "none"));
  const unchanged = all.filter(({ change }) => change === "none").length;

  function toggle({ change: _, ...resource }: Change) {
    onChoose(toggleEntry(chosen, resourceId(resource), resource));
  }

  return (
    <Panel
      flush
      title="What will change"
      note={chosen ? `${chosen.size} chosen` : unchanged > 0 && `${plural(unchanged, "resource")} in sync`}
      actions={
        all.length > 0 && (
          <Checkbox
            label="Choose resources"
            checked={chosen !== undefined}
            onChange={(event) => onChoose(event.currentTarget.checked ? new Map() : undefined)}
          />
        )
      }
    >
      {query.error && !query.data ? (
        <p className={classes.failure} role="alert">
          {query.error.message}
        </p>
      ) : (
        <Loaded query={query} rows={2}>
          {() => (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
            <ul className={classes.changes} tabIndex={0}>
              {listed.length === 0 && (
                <li className="muted">Nothing differs from {revisions ? "that revision" : "the target"}.</li>
              )}
              {listed.slice(0, limit).map((change) => {
                const key = resourceId(change);
                const name = (
                  <>
                    <span className="muted">{change.kind}/</span>
                    {change.name}{" "}
                    <span className="muted">{change.namespace !== service.environment && change.namespace}</span>
                  </>
                );
                return (
                  <li key={key}>
                    {chosen ? (
                      <Checkbox
                        className="wrap"
                        label={name}
                        checked={chosen.has(key)}
                        onChange={() => toggle(change)}
                      />
                    ) : (
                      <span className="wrap">{name}</span>
                    )}
                    <Effect change={change.change} options={options} />
                  </li>
                );
              })}
              {listed.length > limit && (
                <li>
                  <Button onClick={() => setLimit(listed.length)}>Show all {listed.length}</Button>
                </li>
              )}
            </ul>
          )}
        </Loaded>
      )}
    </Panel>
  );
}

function Effect({ change, options }: { change: Change["change"]; options: Options }) {
  switch (change) {
    case "apply":
      return <Tag tone="busy">Will be applied</Tag>;
    case "prune":
      return options.prune ? <Tag tone="bad">Will be deleted</Tag> : <Tag tone="warn">Would be pruned</Tag>;
    case "hook":
      return <Tag>{options.applyOnly ? "Hook, skipped" : "Hook"}</Tag>;
    case "unknown":
      return <Tag title="Argo CD hides a Secret's values.">May change</Tag>;
    case "none":
      return <Tag>In sync</Tag>;
  }
}
