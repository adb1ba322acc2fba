import { Injectable } from '@nestjs/common';
import { Log } from '../core/log.js';
import type { Problem } from '../protocol/problem.js';
import { DatabaseFailure } from './failures.js';

/** What is known to be wrong with the database. Each cause is logged once, and so is its end. */
@Injectable()
export class DatabaseStatus {
  /** The last refusal of a write, until writing is known to work again. */
  refusal?: { failure: DatabaseFailure; at: number };
  /** When the present stretch without trouble began, on the monotonic clock; never, in trouble. */
  workingSince = performance.now();
  private readonly logged = new Set<string>();

  constructor(private readonly log: Log) {}

  report(problem: Problem): void {
    if (problem instanceof DatabaseFailure && problem.reach === 'writes')
      this.refusal = { failure: problem, at: performance.now() };
    this.workingSince = Infinity;
    if (this.logged.has(problem.message)) return;
    this.logged.add(problem.message);
    this.log.to.warn({ cause: (problem.cause as Error | undefined)?.message }, problem.message);
  }

  clear(): void {
    if (this.logged.size === 0) return;
    this.logged.clear();
    this.refusal = undefined;
    this.workingSince = performance.now();
    this.log.to.info('The database is working again.');
  }
}
