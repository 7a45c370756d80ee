import { type FocusEvent, type PointerEvent, useEffect, useState } from "react";
import { onChange } from "~/api/stream";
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

interface Held {
  view: string;
  services: Service[];
}

/**
 * Keeps rows where they are while someone is aiming at them. Their contents still change; rows are
 * added, dropped and reordered only once `hold` ends or `view` (the filters, order and page) changes.
 */
export function useSteadyServices(latest: Service[], hold: boolean, view: string) {
  const [held, setHeld] = useState<Held>();
  const holding = hold && latest.length + (held?.services.length ?? 0) > 0;
  if (holding ? held?.view !== view : held) setHeld(holding ? { view, services: latest } : undefined);

  // A row that no longer matches the filters is in no answer, so its news comes from the stream.
  useEffect(() => {
    if (!holding) return;
    return onChange(({ services, removed }) => {
      const changed = new Map(services.map((service) => [service.id, service]));
      const update = (row: Service) => changed.get(row.id) ?? (removed.includes(row.id) ? { ...row, gone: true } : row);
      setHeld((held) => held && { ...held, services: held.services.map(update) });
    });
  }, [holding]);

  if (!holding || held?.view !== view) return { services: latest, behind: false, catchUp: () => {} };
  const fresh = new Map(latest.map((service) => [service.id, service]));
  return {
    services: held.services.map((row) => fresh.get(row.id) ?? row),
    behind: latest.length !== held.services.length || latest.some((row, i) => row.id !== held.services[i]?.id),
    catchUp: () => setHeld(undefined),
  };
}
