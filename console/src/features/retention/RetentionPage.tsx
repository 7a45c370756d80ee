import { Button, NativeSelect } from "@mantine/core";
import { IconArchive } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { environmentsQuery, servicePath, serviceRef } from "~/api/fleet";
import { type Retained, retentionQuery, useSetEnvironmentRetention, useSetServiceRetention } from "~/api/retention";
import { placeOf } from "~/api/rights";
import { useRights, useRightsByCluster } from "~/api/session";
import { formatBytes, formatNumber } from "~/lib/format";
import { FormError, Notice } from "~/ui/Notice";
import { Page, Panel } from "~/ui/Page";
import { Empty, Loaded } from "~/ui/States";
import { Table } from "~/ui/Table";
import { Ago } from "~/ui/Time";
import { describeCollection, describeLimits } from "./labels";

const shownServices = 500;
const settings: { value: Retained["setting"]; label: string }[] = [
  { value: "inherit", label: "As its environment" },
  { value: "on", label: "On" },
  { value: "off", label: "Off" },
];

export default function RetentionPage() {
  const query = useQuery(retentionQuery);
  const limits = query.data;
  return (
    <Page title="Retained logs" description={limits && describeLimits(limits)}>
      <Loaded query={query}>
        {({ items, environments, exportProblem }) => (
          <>
            {exportProblem && <Notice tone="warn">{exportProblem}</Notice>}
            <Environments enabled={environments ?? []} />
            <Services items={items ?? []} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Environments({ enabled }: { enabled: string[] }) {
  const may = useRights();
  const set = useSetEnvironmentRetention();
  const all = useQuery(environmentsQuery).data?.items ?? [];
  const [chosen, setChosen] = useState("");
  const off = all
    .filter((environment) => !enabled.includes(environment.id) && may("operate", placeOf(environment)))
    .map(({ id, namespace, cluster }) => ({ value: id, label: `${namespace} on ${cluster}` }));
  const actions = may("operate") && (
    <>
      <NativeSelect
        size="xs"
        maw={260}
        aria-label="Environment"
        value={chosen}
        onChange={(event) => setChosen(event.currentTarget.value)}
        data={[{ value: "", label: "Choose an environment" }, ...off]}
      />
      <Button
        size="xs"
        disabled={!chosen}
        onClick={() => set.mutate({ id: chosen, enabled: true }, { onSuccess: () => setChosen("") })}
      >
        Retain logs
      </Button>
    </>
  );
  return (
    <Panel title="Environments" note={enabled.length} actions={actions} flush={enabled.length > 0}>
      <FormError error={set.error} />
      {enabled.length === 0 ? (
        <span className="muted">Turned on for an environment, it covers all its services, and those added later.</span>
      ) : (
        <Table label="Environments">
          <thead>
            <tr>
              <th>Environment</th>
              <th>Cluster</th>
              <th>Services</th>
              <th>Setting</th>
            </tr>
          </thead>
          <tbody>
            {all
              .filter(({ id }) => enabled.includes(id))
              .map((environment) => (
                <tr key={environment.id}>
                  <td className="strong">{environment.namespace}</td>
                  <td>{environment.cluster}</td>
                  <td className="numeric">{formatNumber(environment.services)}</td>
                  <td>
                    <Button
                      size="compact-xs"
                      variant="default"
                      disabled={!may("operate", placeOf(environment))}
                      onClick={() => set.mutate({ id: environment.id, enabled: false })}
                    >
                      Turn off
                    </Button>
                  </td>
                </tr>
              ))}
          </tbody>
        </Table>
      )}
    </Panel>
  );
}

function Services({ items }: { items: Retained[] }) {
  const may = useRightsByCluster();
  const set = useSetServiceRetention();
  const count = items.length > shownServices ? `${shownServices} of ${formatNumber(items.length)}` : items.length;
  return (
    <Panel title="Services" note={`${count} · ${formatBytes(items.reduce((sum, { bytes }) => sum + bytes, 0))}`} flush>
      <FormError error={set.error} />
      {items.length === 0 ? (
        <Empty icon={IconArchive} title="No logs are retained">
          Choose an environment above, or turn it on for one service from its Logs tab.
        </Empty>
      ) : (
        <Table label="Services" minWidth={820}>
          <thead>
            <tr>
              {["Service", "Environment", "Collection", "Lines", "Size", "Oldest", "Setting"].map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {items.slice(0, shownServices).map((item) => (
              <tr key={serviceRef(item)}>
                <td className="strong">
                  <Link to={servicePath(item, "logs")} search={{ source: "retained" }}>
                    {item.name}
                  </Link>
                </td>
                <td>
                  {item.environment} <span className="muted">on {item.cluster}</span>
                </td>
                <td>{describeCollection(item)}</td>
                <td className="numeric">{formatNumber(item.lines)}</td>
                <td className="numeric">{formatBytes(item.bytes)}</td>
                <td>{item.oldest && <Ago time={item.oldest} />}</td>
                <td>
                  <NativeSelect
                    size="xs"
                    aria-label={`Setting of ${item.name}`}
                    disabled={!may("operate", item)}
                    value={item.setting}
                    data={settings}
                    onChange={({ currentTarget }) =>
                      set.mutate({ service: item, setting: settings[currentTarget.selectedIndex]?.value ?? "inherit" })
                    }
                  />
                </td>
              </tr>
            ))}
          </tbody>
        </Table>
      )}
    </Panel>
  );
}
