import { IconAlertTriangle, IconPlayerPause } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { servicePath } from "~/api/fleet";
import type { Overview } from "~/api/types";
import { formatNumber } from "~/lib/format";
import { Panel } from "~/ui/Page";
import { Place } from "~/ui/Place";
import { Row, Rows, rowLink } from "~/ui/Rows";
import { Ago } from "~/ui/Time";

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
