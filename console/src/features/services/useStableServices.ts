import { useEffect } from "react";
import { onChange } from "~/api/changes";
import type { Service } from "~/api/types";
import { useStableRows } from "~/lib/useStableRows";

/** `useStableRows` for services, whose held rows stay current from the event stream. */
export function useStableServices(latest: Service[], hold: boolean, view: string) {
  const { rows, behind, release, updateHeld } = useStableRows(latest, hold, view, (service) => service.id);
  // A row that no longer matches the filters is in no answer, so its news comes from the stream.
  useEffect(
    () =>
      onChange(({ services, removed }) => {
        const changed = new Map(services.map((service) => [service.id, service]));
        updateHeld((row) => changed.get(row.id) ?? (removed.includes(row.id) ? { ...row, gone: true } : row));
      }),
    [updateHeld],
  );
  return { services: rows, behind, release };
}
