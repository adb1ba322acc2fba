import { entry, groupBy, unique } from '../common/collections.js';
import type { NewEvent } from '../core/events.js';
import { handles, type Projection } from './projection.js';
import type { Queryable } from './sql.js';
import { together } from './together.js';

/** A read by key. However many keys are wanted at once, they take one statement. */
export interface Lookup<Value = unknown> {
  /** Whose rows it reads. */
  projection: Projection;
  /** A value for each key, in their order. */
  load(db: Queryable, keys: string[], projectId: number): Promise<Value[]>;
  /** The one key that an event of the projection can change. Without it, any event changes all. */
  keyChangedBy?(event: NewEvent): string | typeof EVERY_KEY | undefined;
  /** Whether no later event can change this value. */
  isFinal?(value: Value | undefined): boolean;
}

/** For `keyChangedBy`. */
export const EVERY_KEY = Symbol('every key');

export interface Wanted<Value = unknown> {
  lookup: Lookup<Value>;
  key: string;
}

/** Gives the function that names a value of the lookup, for a command's `needs` or for `find`. */
export function defineLookup<Value, Subject = string>(
  lookup: Lookup<Value>,
  keyOf: (subject: Subject) => string = String,
): (subject: Subject) => Wanted<Value> {
  return (subject) => ({ lookup, key: keyOf(subject) });
}

export interface Finder {
  find<Value>(wanted: Wanted<Value>): Promise<Value>;
}

/** For `load`: each key's row, of rows that came in any order. */
export function inOrderOf<Row>(
  keys: string[],
  rows: Row[],
  keyOf: (row: Row) => string,
): (Row | undefined)[] {
  const byKey = new Map(rows.map((row) => [keyOf(row), row]));
  return keys.map((key) => byKey.get(key));
}

interface Found {
  /** Absent once `value` is set. */
  loading?: Promise<void>;
  value?: unknown;
}

/** What one transaction has looked up. With the project locked, only its own events can outdate that. */
export class Lookups {
  private readonly found = new Map<Lookup, Map<string, Found>>();

  constructor(private readonly projectId: number) {}

  async findAll<Value>(
    wanted: Wanted<Value>[],
    reading: (projection: Projection) => Queryable,
  ): Promise<Value[]> {
    const missing = wanted.filter(({ lookup, key }) => !this.found.get(lookup)?.has(key));
    for (const [lookup, ofLookup] of groupBy(missing, (each) => each.lookup))
      this.load(lookup, unique(ofLookup.map(({ key }) => key)), reading(lookup.projection));
    const entries = wanted.map(({ lookup, key }) => this.found.get(lookup)!.get(key)!);
    if (entries.some(({ loading }) => loading !== undefined))
      await together(unique(entries.map(({ loading }) => loading)));
    return entries.map(({ value }) => value as Value);
  }

  forgetChangedBy(event: NewEvent): void {
    for (const [lookup, known] of this.found) {
      if (!handles(lookup.projection, event)) continue;
      const changed = lookup.keyChangedBy ? lookup.keyChangedBy(event) : EVERY_KEY;
      if (changed === EVERY_KEY) known.clear();
      else if (changed && !lookup.isFinal?.(known.get(changed)?.value)) known.delete(changed);
    }
  }

  forgetAll(): void {
    this.found.clear();
  }

  private load(lookup: Lookup, keys: string[], db: Queryable): void {
    const loading = lookup.load(db, keys, this.projectId).then((values) => {
      for (const [index, found] of entries.entries())
        [found.loading, found.value] = [undefined, values[index]];
    });
    const entries = keys.map((): Found => ({ loading }));
    const known = entry(this.found, lookup, () => new Map<string, Found>());
    keys.forEach((key, index) => known.set(key, entries[index]!));
  }
}
