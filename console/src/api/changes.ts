import type { Change, Service } from "./types";

const listeners = new Set<(change: Change) => void>();

/** Calls the listener with each change, until the returned function is called. */
export function onChange(listener: (change: Change) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Passes a change from the event stream to every listener. */
export function emitChange(change: Change) {
  for (const listener of listeners) listener(change);
}

/** Puts changed services in the place of their rows. Gives the same list if it has none of them. */
export function withChanges(rows: Service[], changed: Service[]): Service[] {
  const byId = new Map(changed.map((service) => [service.id, service]));
  return rows.some((row) => byId.has(row.id)) ? rows.map((row) => byId.get(row.id) ?? row) : rows;
}

/** An answer may be older than the changes that came while it was on its way, so they are applied to it. */
export async function withConcurrentChanges<List extends { items: Service[] }>(request: Promise<List>): Promise<List> {
  const concurrent: Service[] = [];
  const stop = onChange(({ services }) => concurrent.push(...services));
  const list = await request.finally(stop);
  return { ...list, items: withChanges(list.items, concurrent) };
}
