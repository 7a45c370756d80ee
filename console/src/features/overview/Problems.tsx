import { Button } from "@mantine/core";
import { IconAlertTriangle, IconCircleCheck, IconHourglass, IconPlayerPause } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { servicePath } from "~/api/fleet";
import type { Overview, Service } from "~/api/types";
import { formatNumber } from "~/lib/format";
import { useAttention, useSteadyServices } from "~/lib/useSteady";
import { Panel } from "~/ui/Page";
import { Place, ServiceFlags, TypeTag } from "~/ui/Place";
import { Row, Rows, rowLink } from "~/ui/Rows";
import { Empty } from "~/ui/States";
import { StatusMark } from "~/ui/Status";
import { Ago } from "~/ui/Time";
import classes from "./Overview.module.css";

export function Problems({ overview }: { overview: Overview }) {
  const { attending, handlers } = useAttention();
  const { services, behind, catchUp } = useSteadyServices(overview.problems.items, attending, "problems");
  const total = overview.problems.total;
  const shown = overview.problems.items.length;
  return (
    <div {...handlers}>
      <Panel
        title="Needs attention"
        note={total > shown ? `${shown} of ${formatNumber(total)}` : total || undefined}
        flush
        actions={
          <>
            {behind && (
              <Button size="compact-xs" fz="xs" onClick={catchUp}>
                Show the new order
              </Button>
            )}
            {total > 0 && (
              <Link className="link muted" to="/services" search={{ flag: "problem", sort: "urgency" }}>
                See all
              </Link>
            )}
          </>
        }
      >
        {services.length === 0 ? (
          <Calm overview={overview} />
        ) : (
          <Rows>
            {services.map((service) => (
              <ProblemRow key={service.id} service={service} />
            ))}
          </Rows>
        )}
      </Panel>
    </div>
  );
}

function Calm({ overview }: { overview: Overview }) {
  if (overview.instances.some((instance) => instance.stale || instance.state !== "connected")) {
    return (
      <Empty icon={IconHourglass} title="No known problems">
        Argosy does not see every instance now, so there may be some.
      </Empty>
    );
  }
  return (
    <Empty icon={IconCircleCheck} tone="good" title="Nothing needs you">
      {overview.acknowledged > 0
        ? "Every known problem is acknowledged."
        : "No service has failed, and none has an error condition."}
    </Empty>
  );
}

function ProblemRow({ service }: { service: Service }) {
  const { problem } = service;
  return (
    <Row
      icon={<StatusMark status={service.status} iconOnly />}
      title={
        <>
          <Link to={servicePath(service)} className={rowLink}>
            {service.name}
          </Link>
          <Place of={service} />
          {(service.environmentType === "PRODUCTION" || service.unclassified) && (
            <TypeTag type={service.environmentType} unclassified={service.unclassified} />
          )}
          <ServiceFlags service={service} />
        </>
      }
      end={problem?.since && <Ago time={problem.since} />}
    >
      <span className={classes.message}>
        {problem ? (
          <>
            <b>{problem.kind}</b> · {problem.message}
          </>
        ) : (
          "The problem has cleared."
        )}
      </span>
    </Row>
  );
}

export function Paused({ paused: { items: services, total } }: { paused: Overview["paused"] }) {
  if (services.length === 0) return null;
  return (
    <Panel
      title="Auto-sync paused"
      note={formatNumber(total)}
      flush
      actions={
        <Link className="link muted" to="/services" search={{ flag: "paused" }}>
          See all
        </Link>
      }
    >
      <Rows>
        {services.map(
          ({ pause, ...service }) =>
            pause && (
              <Row
                key={service.id}
                icon={
                  pause.overridden ? (
                    <IconAlertTriangle size={16} color="var(--bad)" />
                  ) : (
                    <IconPlayerPause size={16} color="var(--warn)" />
                  )
                }
                title={
                  <>
                    <Link to={servicePath(service)} className={rowLink}>
                      {service.name}
                    </Link>
                    <Place of={service} />
                  </>
                }
                end={<Ago time={pause.at} />}
              >
                Auto-sync paused by {pause.actor}
                {pause.overridden && ", but something has turned it on again"}
                {pause.reason && `: ${pause.reason}`}
              </Row>
            ),
        )}
      </Rows>
    </Panel>
  );
}
