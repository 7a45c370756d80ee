import { useDebouncedValue } from "@mantine/hooks";
import { IconCheck, IconFileOff, IconHelpCircle } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "~/api/client";
import { resourceId, servicePathParams, serviceTopic } from "~/api/fleet";
import type { Schemas, Service } from "~/api/types";
import { useUrlState } from "~/lib/url";
import { Copy } from "~/ui/CodeBlock";
import { Segments } from "~/ui/Segments";
import { Empty, Loaded } from "~/ui/States";
import { ArgoMark } from "~/ui/Status";
import { Code, Diff } from "./Code";
import classes from "./Manifest.module.css";
import { isDrifted, type Resource } from "./resources";

const notes: Partial<Record<string, string>> = {
  missing: "It is in Git but not in the cluster. A sync would create it.",
  prune: "It is no longer in Git. A sync with prune would delete it.",
};

export function ResourcePane({ service, resource }: { service: Service; resource: Resource }) {
  const [url, update] = useUrlState();
  const { group, kind, namespace, name } = resource;
  const id = resourceId(resource);
  // Holding an arrow key must not ask Argo CD about every row on the way.
  const [settled] = useDebouncedValue(id, 120, { leading: true });
  const query = useQuery({
    queryKey: ["resource", service.id, id, resource.change, resource.health],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/services/{instance}/{appNamespace}/{name}/resource", {
          params: { path: servicePathParams(service), query: { group, kind, namespace, resource: name } },
          signal,
        }),
      ),
    meta: { topics: [serviceTopic(service)] },
    enabled: settled === id,
  });
  const compared = Boolean(query.data?.change ?? resource.change);
  const view = compared ? (url.get("view") ?? (isDrifted(resource) ? "diff" : "live")) : "live";
  const layout = url.get("layout") ?? "split";
  const text = query.data?.[view === "diff" || view === "target" ? view : "live"];
  return (
    <section className={classes.pane} aria-label="Resource">
      <header className={classes.paneHead}>
        <div className={classes.paneTitle}>
          <h2 className="strong wrap">
            {kind}/{name}
          </h2>
          {resource.health && <ArgoMark word={resource.health} />}
          {resource.sync && <ArgoMark word={resource.sync} />}
        </div>
        {view === "diff" && text && (
          <Segments
            label="Layout"
            value={layout}
            onChange={(layout) => update({ layout })}
            choices={{ split: "Side by side", unified: "Unified" }}
          />
        )}
        {compared && (
          <Segments
            label="State"
            value={view}
            onChange={(view) => update({ view })}
            choices={{ live: "Live", target: "Target", diff: "Diff" }}
          />
        )}
        {text && <Copy text={text} label="the YAML" />}
        {(resource.message ?? notes[resource.change ?? ""]) && (
          <p className={classes.message}>
            {resource.message} {notes[resource.change ?? ""]}
          </p>
        )}
      </header>
      <Loaded query={query} rows={6}>
        {(manifest) => <Body key={id} manifest={manifest} view={view} split={layout === "split"} />}
      </Loaded>
    </section>
  );
}

function Body({ manifest, view, split }: { manifest: Schemas["Manifest"]; view: string; split: boolean }) {
  if (manifest.change === "unknown" && view !== "live" && (view === "diff" || !manifest.target)) {
    return (
      <Empty icon={IconHelpCircle} title="Not known">
        Argo CD cannot compare this service with Git now.
      </Empty>
    );
  }
  if (view === "diff") {
    return manifest.diff ? (
      <Diff diff={manifest.diff} split={split} />
    ) : (
      <Empty icon={IconCheck} tone="good" title="No difference">
        The cluster matches Git.
      </Empty>
    );
  }
  if (view === "target")
    return manifest.target ? (
      <Code label="Target state" text={manifest.target} />
    ) : (
      <Empty icon={IconFileOff} title="Not in Git" />
    );
  return manifest.live ? (
    <Code label="Live state" text={manifest.live} />
  ) : (
    <Empty icon={IconFileOff} title="Not in the cluster" />
  );
}
