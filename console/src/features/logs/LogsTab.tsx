import { Button, Checkbox, NativeSelect } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { errorCode } from "~/api/client";
import type { Service } from "~/api/types";
import { formatNumber, plural } from "~/lib/format";
import { useUrlState } from "~/lib/url";
import { Notice } from "~/ui/Notice";
import { Toolbar } from "~/ui/Page";
import { SearchInput } from "~/ui/SearchInput";
import { Failed } from "~/ui/States";
import { accessQuery, containersQuery, podsQuery } from "../pods/queries";
import { Refused } from "../pods/Refused";
import { LogView } from "./LogView";
import { type LogQuery, type LogState, logUrl, useLog } from "./useLog";

/** A number is lines of each container, and a duration is time before now. */
const ranges = [
  { value: "100", label: "Last 100 lines" },
  { value: "1000", label: "Last 1,000 lines" },
  { value: "10000", label: "Last 10,000 lines" },
  { value: "5m", label: "Last 5 minutes" },
  { value: "1h", label: "Last hour" },
  { value: "24h", label: "Last day" },
  { value: "0", label: "Everything" },
];

export default function LogsTab({ service }: { service: Service }) {
  const refusal = useQuery(accessQuery(service)).data?.logs;
  return refusal ? <Refused title="Logs cannot be read" reason={refusal} /> : <Logs service={service} />;
}

function Logs({ service }: { service: Service }) {
  const [url, update] = useUrlState();
  const [pod, container, range, search] = [
    url.get("pod") ?? "",
    url.get("container") ?? "",
    url.get("range") ?? "1000",
    url.get("search") ?? "",
  ];
  const flag = (name: string, usually: boolean) => ({
    checked: url.has(name) ? url.get(name) === "true" : usually,
    onChange: ({ currentTarget: { checked } }: { currentTarget: HTMLInputElement }) =>
      update({ [name]: checked === usually ? undefined : String(checked) }),
  });
  const [previous, follow, wrap, formatJson] = [
    flag("previous", false),
    flag("follow", true),
    flag("wrap", true),
    flag("json", true),
  ];
  const following = follow.checked && !previous.checked;
  const query: LogQuery = {
    pod,
    container,
    previous: previous.checked ? "true" : undefined,
    ...(/^\d+$/.test(range) ? { tail: range } : { since: range }),
  };
  const [attempt, setAttempt] = useState(0);
  const { snapshot, state, error } = useLog(service, { ...query, follow: following ? "true" : undefined }, attempt);
  const pods = useQuery(podsQuery(service)).data ?? [];
  const containers = useQuery(containersQuery(service, pod || pods[0]?.name)).data ?? [];
  const several = container === "" && containers.length > 1;
  const display = useMemo(
    () => ({ search, wrap: wrap.checked, formatJson: formatJson.checked, containers: several }),
    [search, wrap.checked, formatJson.checked, several],
  );
  const retry = () => setAttempt(attempt + 1);

  if (error && errorCode(error) === "forbidden") return <Refused title="Logs cannot be read" reason={error.message} />;
  const choices = (all: string, names: string[], chosen: string) => [
    { value: "", label: all },
    ...new Set([...names, chosen].filter(Boolean)),
  ];
  return (
    <>
      <Toolbar>
        <SearchInput label="Search the log" value={search} onChange={(search) => update({ search })} />
        <NativeSelect
          size="xs"
          maw={240}
          aria-label="Pod"
          value={pod}
          onChange={(event) => update({ pod: event.currentTarget.value, container: "" })}
          data={choices(
            "All pods",
            pods.map(({ name }) => name),
            pod,
          )}
        />
        <NativeSelect
          size="xs"
          aria-label="Container"
          value={container}
          onChange={(event) => update({ container: event.currentTarget.value })}
          data={choices("All containers", containers, container)}
        />
        <NativeSelect
          size="xs"
          aria-label="Range"
          value={range}
          onChange={(event) => update({ range: event.currentTarget.value })}
          data={ranges}
        />
        <Checkbox size="xs" label="Follow" {...follow} checked={following} disabled={previous.checked} />
        <Checkbox size="xs" label="Previous container" {...previous} />
      </Toolbar>
      {error && snapshot.received > 0 && (
        <Notice tone="warn" role="alert" action={<Button onClick={retry}>Try again</Button>}>
          {error.message}
        </Notice>
      )}
      {error && snapshot.received === 0 ? (
        <Failed error={error} retry={retry} />
      ) : (
        <LogView
          key={logUrl(service, query) + following + attempt}
          snapshot={snapshot}
          display={display}
          footer={(matches) => (
            <>
              <span role="status" aria-label="Log state">
                {describe(state, following, snapshot.received)}
              </span>
              <span className="numeric">
                {search && `${formatNumber(matches)} of `}
                {plural(snapshot.received - snapshot.discarded, "line")}
                {snapshot.discarded > 0 &&
                  `; the ${formatNumber(snapshot.discarded)} before them were dropped from view`}
              </span>
              <Checkbox size="xs" label="Wrap" {...wrap} />
              <Checkbox size="xs" label="Format JSON" {...formatJson} />
              <Button
                size="compact-xs"
                variant="subtle"
                color="gray"
                component="a"
                href={logUrl(service, { ...query, format: "text" })}
                download
                leftSection={<IconDownload size={14} />}
              >
                Download
              </Button>
            </>
          )}
        />
      )}
    </>
  );
}

function describe(state: LogState, following: boolean, lines: number): string {
  if (state === "reconnecting") return "Reconnecting…";
  if (state === "ended") return lines > 0 ? "End of the log" : "Nothing was written in this range";
  return state === "open" && following ? "Following" : "Loading…";
}
