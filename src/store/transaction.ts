import type { Logged, NewEvent } from '../core/events.js';
import type { Instant } from '../core/time.js';
import type { Connection } from './connection.js';
import { appendEvents } from './event-log.js';
import { joinWrites } from './join-writes.js';
import { advanceHead, COMMIT, type Counters, type ProjectHead } from './project-head.js';
import { handles, project, type Projection } from './projection.js';
import type { Sql, Statement } from './sql.js';

/** What a command may do while its project is locked. Nothing it asks for happens if it throws. */
export interface Transaction {
  readonly projectId: number;
  readonly now: Instant;
  nextId(series: string): number;
  record(events: NewEvent[]): void;
  /**
   * Writes what was recorded so far and forgets it, for a command too large for memory. If the
   * command throws after that, its whole batch is rolled back and run again without it.
   */
  flush(): Promise<void>;
  /** Changes operational state, which lives outside the log. */
  effect(...statements: Statement[]): void;
  /** Reads that see every earlier command's events in these projections, and all effects. */
  reading(...projections: Projection[]): Sql;
  /** A read that is reused, also by later transactions, until the projection changes. */
  remember<T>(projection: Projection, key: string, load: (sql: Sql) => Promise<T>): Promise<T>;
}

/** Remembered reads of one project. Keys include the projection's version. */
export interface Memory {
  get(key: string): { value: unknown } | undefined;
  set(key: string, entry: { value: unknown }): unknown;
}

export const versionOf = (projection: Projection): string => `${projection.name}.version`;

/** The transaction that a batch of commands shares, each seeing what the earlier ones did. */
export class BatchTransaction implements Transaction {
  readonly projectId: number;
  readonly now: Instant;
  /** Those that are not in the log yet, and after the commit the last that went in. */
  events: Logged[] = [];
  /** Whether the present command has written, so that refusing it needs a rollback. */
  hasFlushed = false;
  private lastSeq: number;
  private counters: Counters;
  private effects: Statement[] = [];
  private staged = { events: [] as NewEvent[], effects: [] as Statement[] };
  /** How many of `events` each projection has applied. */
  private readonly applied = new Map<Projection, number>();

  constructor(
    private readonly connection: Connection,
    private readonly head: ProjectHead,
    private readonly projections: Projection[],
    private readonly memory: Memory,
  ) {
    this.projectId = head.id;
    this.now = head.now;
    this.counters = head.counters;
    this.lastSeq = head.last_seq;
  }

  nextId(series: string): number {
    this.counters = { ...this.counters, [series]: (this.counters[series] ?? 0) + 1 };
    return this.counters[series]!;
  }

  record(events: NewEvent[]): void {
    for (const event of events) this.staged.events.push(event);
  }

  effect(...statements: Statement[]): void {
    this.staged.effects.push(...statements);
  }

  reading(...projections: Projection[]): Sql {
    return {
      rows: async <Row extends object>(query: Statement) => {
        const results = await this.connection.pipeline([...this.takePending(projections), query]);
        return results.at(-1) as Row[];
      },
    };
  }

  async remember<T>(
    projection: Projection,
    key: string,
    load: (sql: Sql) => Promise<T>,
  ): Promise<T> {
    const versioned = `${projection.name} ${this.counters[versionOf(projection)]} ${key}`;
    const known = this.memory.get(versioned);
    if (known) return known.value as T;
    const value = await load(this.reading(projection));
    this.memory.set(versioned, { value });
    return value;
  }

  /** Runs one command, and keeps what it asked for only if it succeeds. */
  async attempt<T>(command: (tx: Transaction) => Promise<T>): Promise<T> {
    const countersBefore = this.counters;
    this.staged = { events: [], effects: [] };
    try {
      const answer = await command(this);
      this.accept();
      return answer;
    } catch (error) {
      this.counters = countersBefore;
      throw error;
    }
  }

  async flush(): Promise<void> {
    this.accept();
    this.staged = { events: [], effects: [] };
    this.hasFlushed = true;
    const writes = this.takeWrites();
    this.events = [];
    this.applied.clear();
    await this.connection.pipeline(writes);
  }

  /** Appends, projects and commits in one round trip. If a statement fails, COMMIT rolls back. */
  async commit(more: Statement[]): Promise<void> {
    const statements = this.takeWrites();
    const hasEvents = this.lastSeq > this.head.last_seq;
    if (hasEvents || this.counters !== this.head.counters)
      statements.push(
        advanceHead(this.projectId, this.lastSeq, hasEvents ? this.now : null, this.counters),
      );
    await this.connection.pipeline([...joinWrites([...statements, ...more]), COMMIT]);
  }

  private takeWrites(): Statement[] {
    const statements = this.takePending(this.projections);
    if (this.events.length > 0) statements.push(appendEvents(this.projectId, this.events));
    return statements;
  }

  private accept(): void {
    const { events, effects } = this.staged;
    for (const event of events) this.events.push({ seq: ++this.lastSeq, at: this.now, ...event });
    this.effects.push(...effects);
    for (const projection of this.projections) {
      if (events.some((event) => handles(projection, event))) this.nextId(versionOf(projection));
    }
  }

  private takePending(projections: Projection[]): Statement[] {
    const statements = this.effects;
    this.effects = [];
    for (const projection of projections) {
      statements.push(
        ...project(projection, this.projectId, this.events.slice(this.applied.get(projection))),
      );
      this.applied.set(projection, this.events.length);
    }
    return statements;
  }
}
