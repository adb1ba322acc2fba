import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { Log } from '../../core/log.js';
import { recordNotice } from '../../mail/sending.js';
import { Problem } from '../../protocol/problem.js';
import { ChangeFeed } from '../../store/change-feed.js';
import { Database } from '../../store/database.js';
import type { Interest } from '../../store/subscription.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import { Writer } from '../../store/writer.js';
import type { WaiterRecord } from '../files.entities.js';
import { RESERVATIONS_TOPIC } from '../files.events.js';
import { isAnswered, ReserveAttempt } from '../reserving/reserve-attempt.js';
import { LineReviews } from './line-reviews.js';
import { requestOf } from './next-in-line.rules.js';
import { grantNotice, leftLineNotice } from './queue.rules.js';
import { findProjectsWithQueue, listQueued, removeWaiter } from './waiters.queries.js';

/** No event tells that a place has run out or been refused. */
const LOOK_MS = 1000;

const MAY_FREE_PATHS: Interest = {
  topics: [RESERVATIONS_TOPIC],
  concerns: ({ type }) => type !== 'reservation.granted',
};

function takeOut(tx: Transaction, waiter: WaiterRecord, why?: string): undefined {
  tx.effect(removeWaiter(waiter));
  if (why) recordNotice(tx, leftLineNotice(waiter, why));
}

/** Reserves for a queued agent, as its own call would. Gives the time until the next try, if any. */
async function tryFor(tx: Transaction, id: number): Promise<number | undefined> {
  const [waiter] = await listQueued(tx.reading(), tx.projectId, id);
  // Another instance was quicker.
  if (!waiter) return undefined;
  const { ttl_seconds, reason, refusal, alive_until } = waiter;
  if (refusal?.cause === 'session_ended') return takeOut(tx, waiter);
  if (alive_until <= tx.now)
    return takeOut(tx, waiter, `The paths did not come free in ${ttl_seconds} seconds.`);
  const request = { ...requestOf(waiter), reason: reason ?? undefined, ttl_seconds: ttl_seconds! };
  try {
    const outcome = await new ReserveAttempt(tx, request, id).run(true);
    if (!isAnswered(outcome)) return outcome.retryInMs;
    recordNotice(tx, grantNotice(waiter, outcome.reservations));
    return undefined;
  } catch (error) {
    if (!(error instanceof Problem) || error.code === 'unavailable') throw error;
    return takeOut(tx, waiter, [error.message, error.toJSON().hint].join(' '));
  }
}

/** Stands in for the calls that queued agents do not keep open. Every instance does, for every queue. */
@Injectable()
export class QueueScheduler {
  private readonly served = new Set<number>();

  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
    private readonly feed: ChangeFeed,
    private readonly reviews: LineReviews,
    private readonly log: Log,
  ) {}

  get projectIds(): number[] {
    return [...this.served];
  }

  @Interval(1000)
  sweep(): Promise<void> {
    return this.log.background('Finding queues', async () => {
      for (const projectId of await findProjectsWithQueue(this.database)) this.serve(projectId);
    });
  }

  /** Goes on in the background until nobody is queued in the project. */
  serve(projectId: number): void {
    if (this.served.has(projectId)) return;
    this.served.add(projectId);
    void this.log
      .background('Serving a queue', () => this.untilEmpty(projectId))
      .finally(() => this.served.delete(projectId));
  }

  private async untilEmpty(projectId: number): Promise<void> {
    const caller = { project: { id: projectId }, signal: new AbortController().signal };
    const subscription = this.feed.subscribe(caller, MAY_FREE_PATHS);
    try {
      while (!this.feed.closing) {
        const queued = await listQueued(this.database, projectId);
        if (queued.length === 0) return;
        const delays = await together(queued.map((waiter) => this.tryIfDue(waiter)));
        await subscription.sleep(Math.min(LOOK_MS, ...delays));
      }
    } finally {
      subscription.close();
    }
  }

  private async tryIfDue(waiter: WaiterRecord): Promise<number> {
    const delay = await this.reviews.delayOf(waiter, requestOf(waiter).patterns);
    if (delay > 0) return delay;
    const run = (tx: Transaction): Promise<number | undefined> => tryFor(tx, waiter.id);
    return (await this.writer.submit(waiter.project_id, { run })) ?? LOOK_MS;
  }
}
