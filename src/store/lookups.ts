import { entry, groupBy, unique } from '../core/collections.js';
import type { NewEvent } from '../core/events.js';
import { together } from '../core/together.js';
import { handles, type Projection } from './projection.js';
import type { Queryable } from './sql.js';

/** A read by key. However many keys are wanted at once, they take one statement. */
export interface Lookup<Value = unknown> {
  /** Whose rows it reads. */
  projection: Projection;
  /** A value for each key, in their order. */
  load(db: Queryable, keys: string[], projectId: number): Promise<Value[]>;
  /** The one key that an event of the projection can change. Without it, any event changes all. */
  keyChangedBy?(event: NewEvent): string | undefined;
  /** Whether no later event can change this value. */
  isFinal?(value: Value): boolean;
}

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
  /** Of all the keys that were loaded together. */
  values: Promise<unknown[]>;
  index: number;
  isFinal?: boolean;
}

/** What one transaction has looked up. With the project locked, only its own events can outdate that. */
export class Lookups {
  private readonly found = new Map<Lookup, Map<string, Found>>();

  constructor(private readonly projectId: number) {}

  findAll<Value>(
    wanted: Wanted<Value>[],
    reading: (projection: Projection) => Queryable,
  ): Promise<Value[]> {
    for (const [lookup, ofLookup] of groupBy(wanted, (each) => each.lookup)) {
      const known = entry(this.found, lookup, () => new Map<string, Found>());
      const keys = unique(ofLookup.map(({ key }) => key)).filter((key) => !known.has(key));
      if (keys.length > 0) this.load(lookup, keys, reading(lookup.projection));
    }
    return together(
      wanted.map(async ({ lookup, key }) => {
        const { values, index } = this.found.get(lookup)!.get(key)!;
        return (await values)[index] as Value;
      }),
    );
  }

  forgetChangedBy(event: NewEvent): void {
    for (const [lookup, known] of this.found) {
      if (!handles(lookup.projection, event)) continue;
      const keys = lookup.keyChangedBy ? [lookup.keyChangedBy(event) ?? []].flat() : known.keys();
      for (const key of keys) if (!known.get(key)?.isFinal) known.delete(key);
    }
  }

  forgetAll(): void {
    this.found.clear();
  }

  private load(lookup: Lookup, keys: string[], db: Queryable): void {
    const values = lookup.load(db, keys, this.projectId).then((loaded) => {
      entries.forEach((found, index) => (found.isFinal = lookup.isFinal?.(loaded[index])));
      return loaded;
    });
    const entries = keys.map((_key, index): Found => ({ values, index }));
    keys.forEach((key, index) => this.found.get(lookup)!.set(key, entries[index]!));
  }
}
