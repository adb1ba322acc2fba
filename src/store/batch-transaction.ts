import type { EventTypes, Logged, NewEvent } from '../core/events.js';
import type { Instant } from '../core/time.js';
import type { Connection } from './connection.js';
import { PendingWrites } from './pending-writes.js';
import { advanceHead, COMMIT, type LockedProject } from './project-head.js';
import { handles, type Projection } from './projection.js';
import type { Queryable, Statement } from './sql.js';
import type { Counters } from './store.entities.js';
import { nameOfTable, type EntityClass } from './tables.js';
import type { Transaction } from './transaction.js';

/** Remembered reads of one project. Keys include the count of the projection's changes. */
export interface Memory {
  get(key: string): { value: unknown } | undefined;
  set(key: string, entry: { value: unknown }): unknown;
}

/** The counter that rises whenever a projection's rows change. */
export const changesOf = (projection: Projection): string => `${projection.name}.version`;

/** The transaction that a batch of commands shares, each seeing what was done before it. */
export class BatchTransaction implements Transaction {
  readonly projectId: number;
  readonly now: Instant;
  private readonly pending: PendingWrites;
  private lastSeq: number;
  private counters: Counters;
  /** The projections that the present command has changed. */
  private readonly changed = new Set<Projection>();

  constructor(
    private readonly connection: Connection,
    private readonly head: LockedProject,
    private readonly projections: Projection[],
    eventTypes: EventTypes,
    private readonly memory: Memory,
  ) {
    this.projectId = head.id;
    this.now = head.now;
    this.counters = head.counters;
    this.lastSeq = head.last_seq;
    this.pending = new PendingWrites(head.id, projections, eventTypes);
  }

  nextId(table: EntityClass): number {
    return this.count(nameOfTable(table));
  }

  record(events: NewEvent[]): void {
    for (const event of events)
      this.pending.addEvent({ seq: ++this.lastSeq, at: this.now, ...event });
    for (const projection of this.projections)
      if (events.some((event) => handles(projection, event))) this.changed.add(projection);
  }

  effect(...statements: Statement[]): void {
    this.pending.addEffects(statements);
  }

  reading(...projections: Projection[]): Queryable {
    return {
      rows: async <Row extends object>(query: Statement<Row>) => {
        const results = await this.connection.pipeline([
          ...this.pending.takeFor(projections),
          query,
        ]);
        return results.at(-1) as Row[];
      },
    };
  }

  async remember<T>(
    projection: Projection,
    key: string,
    load: (db: Queryable) => Promise<T>,
  ): Promise<T> {
    // What the present command has changed may yet be undone, so nothing of it is kept.
    if (this.changed.has(projection)) return load(this.reading(projection));
    const counted = `${projection.name} ${this.counters[changesOf(projection)]} ${key}`;
    const known = this.memory.get(counted);
    if (known) return known.value as T;
    const value = await load(this.reading(projection));
    this.memory.set(counted, { value });
    return value;
  }

  async flush(): Promise<void> {
    await this.connection.pipeline(this.pending.takeAll());
  }

  /** Runs one command, and keeps what it asked for only if it succeeds. */
  async attempt<T>(command: (tx: Transaction) => Promise<T>): Promise<T> {
    const { counters, lastSeq } = this;
    try {
      const answer = await command(this);
      this.pending.keepCommand();
      for (const projection of this.changed) this.count(changesOf(projection));
      return answer;
    } catch (error) {
      this.pending.undoCommand();
      [this.counters, this.lastSeq] = [counters, lastSeq];
      throw error;
    } finally {
      this.changed.clear();
    }
  }

  /**
   * Appends, projects and commits in one round trip. If a statement fails, COMMIT rolls back.
   * Returns the events since the last flush.
   */
  async commit(more: Statement[]): Promise<Logged[]> {
    const { events } = this.pending;
    const statements = this.pending.takeAll();
    const hasEvents = this.lastSeq > this.head.last_seq;
    if (hasEvents || this.counters !== this.head.counters)
      statements.push(
        advanceHead(this.projectId, this.lastSeq, hasEvents ? this.now : null, this.counters),
      );
    await this.connection.pipeline([...statements, ...more, COMMIT]);
    return events;
  }

  private count(counter: string): number {
    this.counters = { ...this.counters, [counter]: (this.counters[counter] ?? 0) + 1 };
    return this.counters[counter]!;
  }
}
