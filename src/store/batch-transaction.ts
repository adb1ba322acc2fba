import type { Instant } from '../common/time.js';
import type { EventTypes, NewEvent } from '../core/events.js';
import type { Commit } from './change-feed.js';
import type { Connection } from './connection.js';
import type { Lookups, Wanted } from './lookups.js';
import { PendingWrites } from './pending-writes.js';
import { advanceHead, COMMIT, type LockedProject } from './project-head.js';
import type { Projection } from './projection.js';
import type { Queryable, Statement } from './sql.js';
import type { Counters } from './store.entities.js';
import { type EntityClass, nameOfTable } from './tables.js';
import { together } from './together.js';
import type { Transaction } from './transaction.js';

/** The transaction that a batch of commands shares, each seeing what was done before it. */
export class BatchTransaction implements Transaction {
  readonly projectId: number;
  readonly now: Instant;
  /** Whether it has done anything that a reaction may care about. */
  wakesReactor = false;
  private readonly pending: PendingWrites;
  private lastSeq: number;
  private counters: Counters;

  constructor(
    private readonly connection: Connection,
    private readonly head: LockedProject,
    projections: Projection[],
    private readonly eventTypes: EventTypes,
    private readonly lookups: Lookups,
  ) {
    this.projectId = head.id;
    this.now = head.now;
    this.counters = head.counters;
    this.lastSeq = head.last_seq;
    this.pending = new PendingWrites(head.id, projections, eventTypes);
  }

  nextId(table: EntityClass): number {
    const counter = nameOfTable(table);
    this.counters = { ...this.counters, [counter]: (this.counters[counter] ?? 0) + 1 };
    return this.counters[counter]!;
  }

  record(events: NewEvent[]): void {
    for (const event of events) {
      this.pending.addEvent({ seq: ++this.lastSeq, at: this.now, ...event });
      this.lookups.forgetChangedBy(event);
      this.wakesReactor ||= !this.eventTypes.isQuiet(event);
    }
  }

  effect(...statements: Statement[]): void {
    this.pending.addEffects(statements);
    this.wakesReactor ||= statements.length > 0;
  }

  reading(...projections: Projection[]): Queryable {
    return {
      rows: async <Row extends object>(query: Statement<Row>) => {
        const writes = this.pending.takeFor(projections).map((each) => this.connection.rows(each));
        return (await together([together(writes), this.connection.rows(query)]))[1];
      },
    };
  }

  async find<Value>(wanted: Wanted<Value>): Promise<Value> {
    return (await this.findAll([wanted]))[0]!;
  }

  findAll<Value>(wanted: Wanted<Value>[]): Promise<Value[]> {
    return this.lookups.findAll(wanted, (projection) => this.reading(projection));
  }

  async flush(): Promise<void> {
    await this.connection.pipeline(this.pending.takeAll());
  }

  /** Runs one command, and keeps what it asked for only if it succeeds. */
  async attempt<T>(command: (tx: Transaction) => Promise<T>): Promise<T> {
    const { counters, lastSeq, wakesReactor } = this;
    try {
      const answer = await command(this);
      this.pending.keepCommand();
      return answer;
    } catch (error) {
      this.pending.undoCommand();
      // They may have seen the events that are now undone.
      if (this.lastSeq > lastSeq) this.lookups.forgetAll();
      [this.counters, this.lastSeq, this.wakesReactor] = [counters, lastSeq, wakesReactor];
      throw error;
    }
  }

  /**
   * Appends, projects and commits in one round trip. If a statement fails, COMMIT rolls back.
   */
  async commit(more: Statement[]): Promise<Commit> {
    const { events } = this.pending;
    const statements = this.pending.takeAll();
    const hasEvents = this.lastSeq > this.head.last_seq;
    if (hasEvents || this.wakesReactor || this.counters !== this.head.counters)
      statements.push(
        advanceHead(
          this.projectId,
          this.lastSeq,
          hasEvents ? this.now : null,
          this.counters,
          this.wakesReactor,
        ),
      );
    await this.connection.pipeline([...statements, ...more, COMMIT]);
    return { projectId: this.projectId, events, wakesReactor: this.wakesReactor };
  }
}
