import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { answer, api } from "~/api/client";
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

export function Dashboard({ about, children }: { about: QueryOf<"get-health-history">; children?: ReactNode }) {
  const [params, update] = useUrlState();
  const period = hoursOf.has(params.get("period") ?? "") ? (params.get("period") ?? "7d") : "7d";
  const query = { ...about, periodSeconds: (hoursOf.get(period) ?? 0) * 3600 };
  const health = useQuery({
    ...shared,
    queryKey: ["health-history", query],
    queryFn: ({ signal }) => answer(api.GET("/dashboards/health", { params: { query }, signal })),
  });
  const delivery = useQuery({
    ...shared,
    queryKey: ["delivery", query],
    queryFn: ({ signal }) => answer(api.GET("/dashboards/delivery", { params: { query }, signal })),
  });
  return (
    <>
      <Toolbar>
        <Segments label="Period" choices={choices} value={period} onChange={(period) => update({ period })} />
        {children}
      </Toolbar>
      <Loaded query={health}>{(history) => <Health history={history} />}</Loaded>
      <Loaded query={delivery}>{(figures) => <Delivery figures={figures} about={about} />}</Loaded>
    </>
  );
}
