import { Anchor } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { servicePath } from "~/api/fleet";
import type { QueryOf, Schemas } from "~/api/types";
import { formatNumber, plural } from "~/lib/format";
import { formatDuration } from "~/lib/time";
import { Notice } from "~/ui/Notice";
import { Panel } from "~/ui/Page";
import { Table } from "~/ui/Table";
import { Ago } from "~/ui/Time";
import { Figure, Figures, percent } from "./Figure";

const reasons: Record<Schemas["FailedChange"]["why"], string> = {
  failed: "The sync failed",
  degraded: "It left the service failing",
  "rolled-back": "It was rolled back",
};

export function Delivery({
  figures,
  scope,
}: {
  figures: Schemas["DeliveryFigures"];
  scope: QueryOf<"get-health-history">;
}) {
  const [listing, setListing] = useState(false);
  const { service, periodSeconds: _, ...places } = scope;
  const toggle = (label: string) =>
    figures.failures.length > 0 && (
      <Anchor
        component="button"
        underline="always"
        fz="inherit"
        aria-expanded={listing}
        onClick={() => setListing(!listing)}
      >
        {label}
      </Anchor>
    );
  return (
    <>
      <Panel title="Delivery">
        <Figures>
          <Figure
            name="Deployment frequency"
            value={`${formatNumber(Number(figures.deploymentsPerDay.toFixed(1)))} a day`}
          >
            Runs that changed what a service runs. Self-heals and dry runs do not count.{" "}
            <Anchor
              underline="always"
              fz="inherit"
              renderRoot={(props) => (
                <Link
                  to={service ? `/services/${service}/runs` : "/activity"}
                  search={service ? {} : { ...places, since: figures.from, result: "success" }}
                  {...props}
                />
              )}
            >
              See the runs
            </Anchor>
          </Figure>
          <Figure name="Change failure rate" value={percent(figures.changeFailureRate)}>
            Of {plural(figures.changes, "sync")}, those that failed, left the service failing or were rolled back.{" "}
            {toggle(`See ${plural(figures.failedChanges, "failed change")}`)}
          </Figure>
          <Figure
            name="Time to recover"
            value={figures.secondsToRecover === undefined ? "Unknown" : formatDuration(figures.secondsToRecover)}
          >
            The median, from a failed change until the service was well again. {formatNumber(figures.recoveries)}{" "}
            recovered, {formatNumber(figures.unrecovered)} not yet. {toggle("See them")}
          </Figure>
        </Figures>
        {figures.unknownSeconds >= 60 && (
          <Notice tone="warn">
            Argosy could not see for {formatDuration(figures.unknownSeconds)} of this period. Failed runs of that time
            are missing.
          </Notice>
        )}
      </Panel>
      {listing && (
        <Panel title="Failed changes" note={figures.failedChanges} flush>
          <Table label="Failed changes">
            <thead>
              <tr>
                <th>Run</th>
                <th>When</th>
                <th>Why it counts</th>
                <th>Recovered after</th>
              </tr>
            </thead>
            <tbody>
              {figures.failures.map(({ service, number, at, why, secondsToRecover }) => (
                <tr key={servicePath(service) + number}>
                  <td>
                    <Link className="strong" to={servicePath(service, "runs")}>
                      {service.name} #{number}
                    </Link>
                  </td>
                  <td className="muted">
                    <Ago time={at} />
                  </td>
                  <td>{reasons[why]}</td>
                  <td className="numeric">{secondsToRecover === undefined ? "–" : formatDuration(secondsToRecover)}</td>
                </tr>
              ))}
            </tbody>
          </Table>
        </Panel>
      )}
    </>
  );
}
