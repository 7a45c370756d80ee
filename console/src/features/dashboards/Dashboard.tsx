import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, unwrap } from "~/api/client";
import type { QueryOf } from "~/api/types";
import { useUrlState } from "~/lib/url";
import { Toolbar } from "~/ui/Page";
import { Segments } from "~/ui/Segments";
import { Loaded } from "~/ui/States";
import { Delivery } from "./Delivery";
import { Health } from "./Health";

const hoursOf = new Map([
  ["1h", 1],
  ["24h", 24],
  ["7d", 7 * 24],
  ["4w", 28 * 24],
  ["12w", 84 * 24],
]);
const choices = Object.fromEntries([...hoursOf.keys()].map((period) => [period, period]));
const shared = { placeholderData: keepPreviousData, refetchInterval: 30_000 };

export function Dashboard({ scope, children }: { scope: QueryOf<"get-health-history">; children?: ReactNode }) {
  const [params, update] = useUrlState();
  const asked = params.get("period") ?? "";
  const period = hoursOf.has(asked) ? asked : "7d";
  const query = { ...scope, periodSeconds: (hoursOf.get(period) ?? 0) * 3600 };
  const health = useQuery({
    ...shared,
    queryKey: ["health-history", query],
    queryFn: ({ signal }) => unwrap(api.GET("/dashboards/health", { params: { query }, signal })),
  });
  const delivery = useQuery({
    ...shared,
    queryKey: ["delivery", query],
    queryFn: ({ signal }) => unwrap(api.GET("/dashboards/delivery", { params: { query }, signal })),
  });
  return (
    <>
      <Toolbar>
        <Segments label="Period" choices={choices} value={period} onChange={(period) => update({ period })} />
        {children}
      </Toolbar>
      <Loaded query={health}>{(history) => <Health history={history} />}</Loaded>
      <Loaded query={delivery}>{(figures) => <Delivery figures={figures} scope={scope} />}</Loaded>
    </>
  );
}
