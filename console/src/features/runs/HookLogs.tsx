import { Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "~/api/client";
import { servicePathParams } from "~/api/fleet";
import type { Place } from "~/api/rights";
import { useRights } from "~/api/session";
import type { ServiceKey } from "~/api/types";
import { Evidence } from "~/ui/Evidence";

/** The last lines of a run's failed hooks, where Argosy could keep them. */
export function HookLogs({ service, place, number }: { service: ServiceKey; place: Place; number: number }) {
  const path = { ...servicePathParams(service), number };
  const { data } = useQuery({
    queryKey: ["hook-logs", path],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/services/{instance}/{appNamespace}/{name}/runs/{number}/hook-logs", { params: { path }, signal }),
      ),
    enabled: useRights()("logs", place),
  });
  if (!data?.items.length) return null;
  return (
    <Stack gap="xs">
      <Evidence
        items={data.items.map(({ hook, lines }) => ({
          source: `The last lines of ${hook.kind}/${hook.name}`,
          text: lines.join("\n"),
          log: true,
        }))}
      />
    </Stack>
  );
}
