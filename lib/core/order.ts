/** Orders text by code unit: the same on every machine, which `localeCompare` is not. */
export function byText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The items that have each key, in order of first appearance, mapped through `summarize`. */
export function rollup<T, Key, Summary>(
  items: Iterable<T>,
  keyOf: (item: T) => Key,
  summarize: (members: T[], key: Key) => Summary,
): Summary[] {
  return [...Map.groupBy(items, keyOf)].map(([key, members]) => summarize(members, key));
}
