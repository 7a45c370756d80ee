/** Map.groupBy, which browsers of two years ago lack. */
export function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** A copy of the map without the key if it has it, and otherwise with it. */
export function toggleEntry<Key, Value>(
  map: ReadonlyMap<Key, Value> | undefined,
  key: Key,
  value: Value,
): Map<Key, Value> {
  const copy = new Map(map);
  if (copy.has(key)) copy.delete(key);
  else copy.set(key, value);
  return copy;
}
