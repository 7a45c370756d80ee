import { Button, Popover, Stack } from "@mantine/core";
import { IconCalendar } from "@tabler/icons-react";
import { useMemo } from "react";
import { hoursFromNow, toLocalInput } from "~/lib/time";
import { useUrlState } from "~/lib/url";
import { Segments } from "./Segments";
import { TimeInput } from "./TimeInput";

const hoursOf = new Map([
  ["1h", 1],
  ["24h", 24],
  ["7d", 7 * 24],
  ["30d", 30 * 24],
]);
const choices = { "1h": "1h", "24h": "24h", "7d": "7d", "30d": "30d", all: "All" };

/** The period in the URL, as the API takes it. "The last hour" is counted from when it was chosen. */
export function usePeriod(): { since?: string; until?: string } {
  const [params] = useUrlState();
  const [period, since, until] = ["period", "since", "until"].map((name) => params.get(name) ?? undefined);
  return useMemo(() => {
    const hours = hoursOf.get(period ?? "");
    return hours ? { since: hoursFromNow(-hours) } : { since, until };
  }, [period, since, until]);
}

const noPeriod = { period: undefined, since: undefined, until: undefined, after: undefined };

const describeBound = (time: string | null) => toLocalInput(time).replace("T", " ") || "…";

/** Chooses the period that `usePeriod` reads: a recent one, or any two times. */
export function PeriodFilter() {
  const [params, update] = useUrlState();
  const custom = params.has("since") || params.has("until");
  const bound = (name: string, label: string) => (
    <TimeInput
      label={label}
      defaultValue={params.get(name)}
      onChange={(time) => update({ period: undefined, after: undefined, [name]: time })}
    />
  );
  return (
    <>
      <Segments
        label="Period"
        choices={choices}
        value={custom ? undefined : (params.get("period") ?? "all")}
        onChange={(period) => update({ ...noPeriod, period: period === "all" ? undefined : period })}
      />
      <Popover position="bottom-start" trapFocus returnFocus>
        <Popover.Target>
          <Button
            h={28}
            px={9}
            fz="xs"
            fw={400}
            variant={custom ? "light" : "default"}
            leftSection={<IconCalendar size={13} />}
          >
            {custom ? `${describeBound(params.get("since"))} to ${describeBound(params.get("until"))}` : "Dates"}
          </Button>
        </Popover.Target>
        <Popover.Dropdown>
          <Stack gap="xs">
            {bound("since", "From")}
            {bound("until", "Until")}
          </Stack>
        </Popover.Dropdown>
      </Popover>
    </>
  );
}
