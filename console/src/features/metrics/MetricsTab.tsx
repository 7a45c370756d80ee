import { IconBoxOff, IconChartLine } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Fragment } from "react";
import { errorCode } from "~/api/errors";
import { instancePath } from "~/api/fleet";
import { serviceRunsQuery } from "~/api/runs";
import type { Schemas, Service } from "~/api/types";
import { usageHistoryQuery, usageQuery } from "~/api/usage";
import { Gauge } from "~/ui/Gauge";
import { cpu, memory, type Usage } from "~/ui/measures";
import { Panel } from "~/ui/Page";
import { Empty, Loaded } from "~/ui/States";
import { Table } from "~/ui/Table";
import { Chart, chartSeconds, colourOf } from "./Chart";
import classes from "./Metrics.module.css";

type Pod = Schemas["PodUsage"];

export default function MetricsTab({ service }: { service: Service }) {
  const query = useQuery(usageQuery(service));
  if (errorCode(query.error) === "conflict") {
    const { unmapped, instance, cluster } = service;
    return (
      <Empty
        icon={IconChartLine}
        title="No access to the cluster"
        action={
          <Link className="link" to={unmapped ? instancePath(instance) : `/clusters/${cluster}`}>
            {unmapped ? "Map the destination" : `Set up access to ${cluster}`}
          </Link>
        }
      >
        Argo CD does not know what pods use. Argosy measures that through the cluster's agent or a kubeconfig.
      </Empty>
    );
  }
  return (
    <Loaded query={query}>
      {(pods) => (
        <>
          <Charts service={service} pods={pods} />
          <Panel title="Now" flush>
            {pods.length > 0 ? (
              <Current pods={pods} />
            ) : (
              <Empty icon={IconBoxOff} title="No pods">
                Nothing of this service runs now.
              </Empty>
            )}
          </Panel>
        </>
      )}
    </Loaded>
  );
}

const sameBounds = (pods: Pod[]) => new Set(pods.map((pod) => boundsOf(pod).join())).size === 1;

const boundsOf = (usage: Usage) => [cpu, memory].flatMap(({ of }) => [of(usage).request, of(usage).limit]);

function Charts({ service, pods }: { service: Service; pods: Pod[] }) {
  const query = useQuery(usageHistoryQuery(service));
  const now = query.dataUpdatedAt / 1000;
  const runs = useQuery(serviceRunsQuery(service, { limit: 20 })).data?.items.filter(
    ({ startedAt, dryRun }) => !dryRun && Date.parse(startedAt ?? "") / 1000 > now - chartSeconds,
  );
  const bounds = sameBounds(pods) ? pods[0] : undefined;
  return (
    <Panel title="Last hour" note="Each pod, with runs marked">
      <Loaded query={query}>
        {(series) =>
          series.length === 0 ? (
            <Empty icon={IconChartLine} title="No history yet">
              Argosy measures every 15 seconds from its start, and keeps the last hour.
            </Empty>
          ) : (
            <>
              <div className={classes.charts}>
                {[cpu, memory].map((measure) => (
                  <div key={measure.title}>
                    <h3>{measure.title}</h3>
                    <Chart measure={measure} series={series} bounds={bounds} runs={runs ?? []} now={now} />
                  </div>
                ))}
              </div>
              <ul className={classes.legend} aria-label="Pods in the charts">
                {series.map(({ pod, namespace }, position) => (
                  <li key={`${namespace}/${pod}`}>
                    <span style={{ background: colourOf(position) }} />
                    {pod}
                  </li>
                ))}
              </ul>
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}

function Current({ pods }: { pods: Pod[] }) {
  return (
    <Table label="Usage" minWidth={760}>
      <thead>
        <tr>
          <th scope="col">Pod and container</th>
          {[cpu, memory].map(({ title }) => (
            <Fragment key={title}>
              <th scope="col">{title}</th>
              <th scope="col">Request</th>
              <th scope="col">Limit</th>
            </Fragment>
          ))}
        </tr>
      </thead>
      <tbody>
        {pods.map((pod) => (
          <Fragment key={`${pod.namespace}/${pod.name}`}>
            <UsageRow usage={pod} />
            {pod.containers.length > 1 &&
              pod.containers.map((container) => <UsageRow key={container.name} usage={container} nested />)}
          </Fragment>
        ))}
      </tbody>
    </Table>
  );
}

function UsageRow({ usage, nested }: { usage: Schemas["ContainerUsage"]; nested?: boolean }) {
  return (
    <tr>
      <th scope="row">{nested ? <span className={classes.container}>{usage.name}</span> : usage.name}</th>
      {[cpu, memory].map((measure) => {
        const { request, limit } = measure.of(usage);
        return (
          <Fragment key={measure.title}>
            <td>
              <Gauge measure={measure} usage={usage} />
            </td>
            <td className="muted numeric">{request ? measure.format(request) : "None"}</td>
            <td className="muted numeric">{limit ? measure.format(limit) : "None"}</td>
          </Fragment>
        );
      })}
    </tr>
  );
}
