import { type FocusEvent, type PointerEvent, useCallback, useState } from "react";

/** Whether the mouse or the keyboard's focus is in an element. Spread the handlers on it. */
export function useHoverOrFocus() {
  const [pointing, setPointing] = useState(false);
  const [focused, setFocused] = useState(false);
  return {
    active: pointing || focused,
    handlers: {
      onPointerMove: (event: PointerEvent) => setPointing(event.pointerType === "mouse"),
      onPointerLeave: () => setPointing(false),
      onFocus: (event: FocusEvent) => setFocused(event.target.matches("tbody :focus-visible, li :focus-visible")),
      onBlur: () => setFocused(false),
    },
  };
}

/**
 * Keeps rows where they are while the pointer or the focus is on them. Their contents still change; rows are
 * added, dropped and reordered only once `hold` ends or `view` (the filters, order and page) changes.
 */
export function useStableRows<Row>(latest: Row[], hold: boolean, view: string, keyOf: (row: Row) => string | number) {
  const [held, setHeld] = useState<{ view: string; rows: Row[] }>();
  const holding = hold && latest.length + (held?.rows.length ?? 0) > 0;
  if (holding && held?.view !== view) setHeld({ view, rows: latest });
  if (!holding && held) setHeld(undefined);

  const kept = holding && held?.view === view ? held.rows : latest;
  const fresh = new Map(latest.map((row) => [keyOf(row), row]));
  return {
    rows: kept.map((row) => fresh.get(keyOf(row)) ?? row),
    /** The order shown is no longer the true one. */
    behind: kept.map(keyOf).join() !== latest.map(keyOf).join(),
    release: () => setHeld(undefined),
    updateHeld: useCallback(
      (updateHeld: (row: Row) => Row) => setHeld((held) => held && { ...held, rows: held.rows.map(updateHeld) }),
      [],
    ),
  };
}
