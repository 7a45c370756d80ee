import { Group } from "@mantine/core";
import {
  type Icon,
  IconActivity,
  IconAlertTriangle,
  IconBell,
  IconBox,
  IconGitCompare,
  IconHandClick,
  IconHeartbeat,
  IconHexagons,
  IconPencil,
  IconRocket,
  IconTimeline,
} from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api, apiUrl, unwrap } from "~/api/client";
import { servicePath } from "~/api/fleet";
import { runLink } from "~/api/runs";
import type { QueryOf, Schemas } from "~/api/types";
import { shortRevision } from "~/lib/format";
import { formatTime } from "~/lib/time";
import { stringifySearch, useUrlState } from "~/lib/url";
import { DownloadButton } from "~/ui/DownloadButton";
import { FilterMenu } from "~/ui/FilterMenu";
import { Panel, Toolbar } from "~/ui/Page";
import { Pager } from "~/ui/Pager";
import { PeriodFilter, usePeriod } from "~/ui/Period";
import { SearchInput } from "~/ui/SearchInput";
import { Empty, Loaded } from "~/ui/States";
import { Mark } from "~/ui/Status";
import { Table } from "~/ui/Table";

type Event = Schemas["TimelineEvent"];

const kinds: Record<Event["kind"], [label: string, icon: Icon]> = {
  run: ["Run", IconActivity],
  deployed: ["Deployed", IconRocket],
  health: ["Health", IconHeartbeat],
  sync: ["Sync", IconGitCompare],
  condition: ["Condition", IconAlertTriangle],
  spec: ["Spec", IconPencil],
  service: ["Service", IconBox],
  kubernetes: ["Kubernetes", IconAlertTriangle],
  alert: ["Alert", IconBell],
  action: ["Action", IconHandClick],
  cluster: ["Cluster", IconHexagons],
  problem: ["Problem", IconAlertTriangle],
};

interface TimelineProps {
  scope: QueryOf<"list-timeline">;
  topic: string;
  /** More controls for the toolbar. */
  children?: ReactNode;
}

export function Timeline({ scope, topic, children }: TimelineProps) {
  const [params, update] = useUrlState();
  const text = params.get("text") ?? "";
  const filter = {
    ...scope,
    ...usePeriod(),
    kind: params.getAll("kind"),
    text: text.trim() || undefined,
    after: params.get("after") ?? undefined,
    limit: 50,
  };
  const query = useQuery({
    queryKey: ["timeline", filter],
    queryFn: ({ signal }) => unwrap(api.GET("/timeline", { params: { query: filter }, signal })),
    placeholderData: keepPreviousData,
    meta: { topics: [topic] },
    // Alerts and warnings are not in the event stream.
    refetchInterval: 15_000,
  });
  return (
    <>
      <Toolbar>
        <SearchInput label="Search events" value={text} onChange={(text) => update({ text, after: undefined })} />
        <PeriodFilter />
        <FilterMenu
          label="Kind"
          options={Object.keys(kinds).map((value) => ({ value }))}
          selected={filter.kind}
          onChange={(kind) => update({ kind, after: undefined })}
        />
        {children}
        <Group gap="xs" wrap="nowrap">
          {Object.entries({ md: "Markdown", csv: "CSV" }).map(([extension, name]) => (
            <DownloadButton
              key={extension}
              href={apiUrl(
                `/timeline.${extension}${stringifySearch({ ...filter, after: undefined, limit: undefined })}`,
              )}
            >
              {name}
            </DownloadButton>
          ))}
        </Group>
      </Toolbar>
      <Loaded query={query} rows={8}>
        {({ items, next }) => (
          <>
            <Panel flush>
              {items.length === 0 ? (
                <Empty icon={IconTimeline} title="No events">
                  Nothing that fits has happened since Argosy began to watch.
                </Empty>
              ) : (
                <Table label="Timeline" minWidth={760} wraps>
                  <thead>
                    <tr>
                      <th style={{ width: 150 }}>When</th>
                      <th style={{ width: 130 }}>Kind</th>
                      {!scope.service && <th style={{ width: "24%" }}>Service</th>}
                      <th>What happened</th>
                    </tr>
                  </thead>
                  <tbody style={{ verticalAlign: "baseline" }}>
                    {items.map((event) => (
                      <EventRow key={event.id} event={event} named={!scope.service} />
                    ))}
                  </tbody>
                </Table>
              )}
            </Panel>
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </>
  );
}

function EventRow({ event, named }: { event: Event; named: boolean }) {
  const [label, icon] = kinds[event.kind];
  return (
    <tr>
      <td className="muted numeric">
        <time dateTime={event.at} title={formatTime(event.at)} style={{ whiteSpace: "nowrap" }}>
          {formatTime(event.at, "dayAndSeconds")}
        </time>
      </td>
      <td>
        <Mark appearance={{ label, icon, tone: event.warning ? "bad" : "neutral" }} />
      </td>
      {named && (
        <td className="wrap">
          {event.service && (
            <Link className="strong" to={servicePath(event.service, "timeline")}>
              {event.service.name}
            </Link>
          )}{" "}
          <span className="muted">{event.cluster}</span>
        </td>
      )}
      <td className="wrap">
        {event.service && event.run ? (
          <Link className="link" {...runLink(event.service, event.run)}>
            {shortRevision(event.message)}
          </Link>
        ) : (
          shortRevision(event.message)
        )}{" "}
        {event.actor && <span className="muted">by {event.actor}</span>}
      </td>
    </tr>
  );
}
