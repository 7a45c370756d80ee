import type { Change, Service } from "./types";

const listeners = new Set<(change: Change) => void>();

/** Calls the listener with each change, until the returned function is called. */
export function onChange(listener: (change: Change) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function announce(change: Change) {
  for (const listener of listeners) listener(change);
}

/** Puts changed services in the place of their rows. Gives the same list if it has none of them. */
export function withChanges(rows: Service[], changed: Service[]): Service[] {
  const byId = new Map(changed.map((service) => [service.id, service]));
  return rows.some((row) => byId.has(row.id)) ? rows.map((row) => byId.get(row.id) ?? row) : rows;
}

/** An answer may be older than the changes that came while it was on its way, so they are laid over it. */
export async function keptCurrent<List extends { items: Service[] }>(answer: Promise<List>): Promise<List> {
  const meanwhile: Service[] = [];
  const stop = onChange(({ services }) => meanwhile.push(...services));
  const list = await answer.finally(stop);
  return { ...list, items: withChanges(list.items, meanwhile) };
}
