import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { unavailable } from '../core/problem.js';
import type { Queryable, Statement } from './sql.js';

/** While readers have yet to take this much, no large read begins. */
const UNSENT_BYTES = 64 * 1024 * 1024;
const LONGEST_WAIT_MS = 20_000;
const LOOK_MS = 50;

/**
 * The way to the database for statements that may give megabytes. Few run at once, so that they hold
 * little memory and other statements go between them.
 */
export class LargeReads implements Queryable {
  private readonly inTurn: LimitFunction;
  private unsentBytes = 0;

  constructor(
    private readonly db: Queryable,
    atOnce: number,
  ) {
    this.inTurn = pLimit(atOnce);
  }

  rows<Row extends object>(statement: Statement<Row>): Promise<Row[]> {
    const deadline = performance.now() + LONGEST_WAIT_MS;
    return this.inTurn(async () => {
      while (this.unsentBytes >= UNSENT_BYTES && performance.now() < deadline) await sleep(LOOK_MS);
      if (performance.now() >= deadline)
        throw unavailable('Too many large reads are under way on this instance.');
      return this.db.rows(statement);
    });
  }

  /** Counts an answer as unsent, until the function that it gives is called. */
  hold(bytes: number): () => void {
    this.unsentBytes += bytes;
    return () => {
      this.unsentBytes -= bytes;
      bytes = 0;
    };
  }
}
