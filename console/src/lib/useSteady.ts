import { type FocusEvent, type PointerEvent, useCallback, useEffect, useState } from "react";
import { onChange } from "~/api/changes";
import type { Service } from "~/api/types";

/** Whether the mouse or the keyboard's focus is in an element. Spread the handlers on it. */
export function useAttention() {
  const [pointing, setPointing] = useState(false);
  const [focused, setFocused] = useState(false);
  return {
    attending: pointing || focused,
    handlers: {
      onPointerMove: (event: PointerEvent) => setPointing(event.pointerType === "mouse"),
      onPointerLeave: () => setPointing(false),
      onFocus: (event: FocusEvent) => setFocused(event.target.matches("tbody :focus-visible, li :focus-visible")),
      onBlur: () => setFocused(false),
    },
  };
}

/**
 * Keeps rows where they are while someone is aiming at them. Their contents still change; rows are
 * added, dropped and reordered only once `hold` ends or `view` (the filters, order and page) changes.
 */
export function useSteady<Row>(latest: Row[], hold: boolean, view: string, keyOf: (row: Row) => string | number) {
  const [held, setHeld] = useState<{ view: string; rows: Row[] }>();
  const holding = hold && latest.length + (held?.rows.length ?? 0) > 0;
  if (holding ? held?.view !== view : held) setHeld(holding ? { view, rows: latest } : undefined);

  const kept = holding && held?.view === view ? held.rows : latest;
  const fresh = new Map(latest.map((row) => [keyOf(row), row]));
  return {
    rows: kept.map((row) => fresh.get(keyOf(row)) ?? row),
    /** The order shown is no longer the true one. */
    behind: kept.map(keyOf).join() !== latest.map(keyOf).join(),
    catchUp: () => setHeld(undefined),
    amend: useCallback(
      (amend: (row: Row) => Row) => setHeld((held) => held && { ...held, rows: held.rows.map(amend) }),
      [],
    ),
  };
}

export function useSteadyServices(latest: Service[], hold: boolean, view: string) {
  const { rows, behind, catchUp, amend } = useSteady(latest, hold, view, (service) => service.id);
  // A row that no longer matches the filters is in no answer, so its news comes from the stream.
  useEffect(
    () =>
      onChange(({ services, removed }) => {
        const changed = new Map(services.map((service) => [service.id, service]));
        amend((row) => changed.get(row.id) ?? (removed.includes(row.id) ? { ...row, gone: true } : row));
      }),
    [amend],
  );
  return { services: rows, behind, catchUp };
}
