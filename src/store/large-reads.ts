import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { unavailable } from '../protocol/problem.js';
import type { Queryable } from './sql.js';

const MiB = 1024 * 1024;
const LONGEST_WAIT_MS = 20_000;
const LOOK_MS = 50;

/**
 * The ways to the database for statements that may give megabytes. Few run at once, so that they hold
 * little memory and other statements go between them. None begins while readers have too much left to take.
 */
export class LargeReads {
  /** For what is often large: whole bodies, events and reports. */
  readonly bulk: Queryable;
  /** For lists, which seldom are. They do not queue behind bulk, and still have room when it has none. */
  readonly lists: Queryable;
  private unsentBytes = 0;

  constructor(db: Queryable, atOnce: number) {
    this.bulk = this.lane(db, atOnce, 64 * MiB);
    this.lists = this.lane(db, atOnce, 128 * MiB);
  }

  /** Counts an answer as unsent, until the function that it gives is called. */
  hold(bytes: number): () => void {
    this.unsentBytes += bytes;
    return () => {
      this.unsentBytes -= bytes;
    };
  }

  private lane(db: Queryable, atOnce: number, room: number): Queryable {
    const inTurn = pLimit(atOnce);
    return {
      rows: (statement) => {
        const deadline = performance.now() + LONGEST_WAIT_MS;
        return inTurn(async () => {
          while (this.unsentBytes >= room && performance.now() < deadline) await sleep(LOOK_MS);
          if (performance.now() >= deadline)
            throw unavailable('Too many large reads are under way on this instance.');
          return db.rows(statement);
        });
      },
    };
  }
}
