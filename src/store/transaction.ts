import type { Instant } from '../common/time.js';
import type { NewEvent } from '../core/events.js';
import type { Wanted } from './lookups.js';
import type { Projection } from './projection.js';
import type { Queryable, Statement } from './sql.js';
import type { EntityClass } from './tables.js';

/** What a command may do while its project is locked. Nothing it asks for happens if it throws. */
export interface Transaction {
  readonly projectId: number;
  readonly now: Instant;
  /** The project's next id for a row of this table. */
  nextId(table: EntityClass): number;
  record(events: NewEvent[]): void;
  /** Changes operational state, which lives outside the log. */
  effect(...statements: Statement[]): void;
  /** Reads that see all effects so far, and all events so far in these projections. */
  reading(...projections: Projection[]): Queryable;
  /** Costs no round trip if the command listed it in `needs`, or the batch has looked it up. */
  find<Value>(wanted: Wanted<Value>): Promise<Value>;
  findAll<Value>(wanted: Wanted<Value>[]): Promise<Value[]>;
  /** Writes what was recorded so far and forgets it, for a command too large for memory. */
  flush(): Promise<void>;
}
