export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** The value under `key`, which `create` makes on first use. */
export function entry<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

export function groupBy<K, T>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) entry(groups, keyOf(item), () => []).push(item);
  return groups;
}

export function chunksOf<T>(items: T[], size: number): T[][] {
  const starts = Array.from({ length: Math.ceil(items.length / size) }, (_, at) => at * size);
  return starts.map((start) => items.slice(start, start + size));
}

/** Splits rows that were fetched with `limit + 1` into a page and whether more follow. */
export function paginate<T>(rows: T[], limit: number): { page: T[]; has_more: boolean } {
  return { page: rows.slice(0, limit), has_more: rows.length > limit };
}

/** The members that have a value, so that spreading them keeps the rest. */
export function definedOf<T extends object>(members: T): Partial<T> {
  return Object.fromEntries(
    Object.entries(members).filter(([, value]) => value !== undefined),
  ) as Partial<T>;
}

/** Those that pass the test, and the rest. */
export const partition = <T>(items: T[], test: (item: T) => boolean): [T[], T[]] => [
  items.filter(test),
  items.filter((item) => !test(item)),
];
