import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { entry } from '../common/collections.js';
import { isUnavailable, Problem } from '../protocol/problem.js';
import { Database } from './database.js';
import type { Finder, Lookup, Wanted } from './lookups.js';
import { NO_PROJECT } from './project-head.js';
import { together } from './together.js';

const REMEMBERED_KEYS = 1000;

/** When a call finds out whether a remembered value still holds. */
export type Confirming = 'beforehand' | 'with its reads' | 'with the lock';

/**
 * What a call went by has changed, so it writes nothing and is run again on fresh values. It is a
 * problem so that it spares its batch; no caller sees it.
 */
export class Outdated extends Problem {
  constructor() {
    super('project_mismatch', 'The project changed during this call.');
  }
}

interface Assumption {
  wanted: Wanted;
  value: unknown;
  /** The stored value, if it has been asked for already. */
  actual?: Promise<unknown>;
}

/** The values that one call has taken from memory, and must confirm before it writes or answers. */
export class Assumptions implements Finder {
  private open: Assumption[] = [];

  constructor(
    private readonly memory: Memory,
    private readonly confirming: Confirming,
  ) {}

  get unconfirmed(): Wanted[] {
    return this.open.map(({ wanted }) => wanted);
  }

  async find<Value>(wanted: Wanted<Value>): Promise<Value> {
    const known = this.confirming === 'beforehand' ? undefined : this.memory.recall(wanted);
    if (!known) return this.memory.find(wanted);
    const actual = this.confirming === 'with its reads' ? this.memory.find(wanted) : undefined;
    // Its failure is reported by `confirm`.
    actual?.catch(() => {});
    this.open.push({ wanted, value: known.value, actual });
    return known.value;
  }

  /** Throws `Outdated` unless all still hold, as a transaction sees them or else as they were read. */
  async confirm(tx?: Finder): Promise<void> {
    const { open } = this;
    if (open.length === 0) return;
    const found = await together(
      open.map(({ wanted, actual }) => tx?.find(wanted) ?? actual ?? this.memory.find(wanted)),
    );
    if (open.some(({ value }, index) => !isDeepStrictEqual(value, found[index])))
      throw new Outdated();
    this.open = [];
  }
}

/**
 * Spares calls a round trip for what seldom changes, such as the project that a name means. A call
 * goes ahead on the value last read, which is checked alongside. Its lookups span projects.
 */
@Injectable()
export class Memory implements Finder {
  private readonly values = new Map<Lookup, LRUCache<string, { value: unknown }>>();

  constructor(private readonly database: Database) {}

  /** Runs a call, and again on fresh values if it went by one that no longer holds. */
  async assuming<T>(
    confirming: Confirming,
    call: (assumptions: Assumptions) => Promise<T>,
  ): Promise<T> {
    const assumptions = new Assumptions(this, confirming);
    try {
      const answer = await call(assumptions).catch(async (error: unknown) => {
        // A refusal, too, may be due to a wrong value.
        if (!(error instanceof Outdated) && !isUnavailable(error)) await assumptions.confirm();
        throw error;
      });
      await assumptions.confirm();
      return answer;
    } catch (error) {
      if (error instanceof Outdated) return this.assuming('beforehand', call);
      throw error;
    }
  }

  /** Reads the stored value, and remembers it. */
  async find<Value>({ lookup, key }: Wanted<Value>): Promise<Value> {
    const [value] = await lookup.load(this.database, [key], NO_PROJECT);
    const known = entry(this.values, lookup, () => new LRUCache({ max: REMEMBERED_KEYS }));
    // Calls ask for what they are about to create, so "nothing" would soon be wrong.
    if (value === undefined) known.delete(key);
    else known.set(key, { value });
    return value!;
  }

  recall<Value>({ lookup, key }: Wanted<Value>): { value: Value } | undefined {
    return this.values.get(lookup)?.get(key) as { value: Value } | undefined;
  }
}
