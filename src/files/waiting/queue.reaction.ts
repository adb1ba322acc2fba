import { Injectable } from '@nestjs/common';
import { addSeconds, millisecondsBetween, type Instant } from '../../common/time.js';
import { recordNotice } from '../../mail/sending.js';
import { Problem } from '../../protocol/problem.js';
import { Database } from '../../store/database.js';
import type { NextSteps, Reaction } from '../../store/reaction.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import type { WaiterRecord } from '../files.entities.js';
import { tryReserve } from '../reserving/reserve-attempt.js';
import { isAnswered, leaveLine } from '../reserving/taking.js';
import { LineReviews } from './line-reviews.js';
import { grantNotice, leftLineNotice } from './queue.rules.js';
import { listQueued } from './waiters.queries.js';
import { requestOf } from './who-gets-paths.rules.js';

/** The rest follow in the next pass. */
const TRIED_AT_ONCE = 50;

function takeOut(tx: Transaction, waiter: WaiterRecord, why?: string): void {
  leaveLine(tx, waiter.id);
  if (why) recordNotice(tx, leftLineNotice(waiter, why));
}

/** Reserves for a queued agent, as its own call would. */
async function tryFor(tx: Transaction, waiterId: number): Promise<void> {
  const [waiter] = await listQueued(tx.reading(), tx.projectId, waiterId);
  if (!waiter) return;
  const { ttl_seconds, refusal, alive_until } = waiter;
  if (refusal?.cause === 'session_ended') return takeOut(tx, waiter);
  if (alive_until <= tx.now)
    return takeOut(tx, waiter, `The paths did not come free in ${ttl_seconds} seconds.`);
  try {
    const request = { ...requestOf(waiter), ttl_seconds: ttl_seconds! };
    const outcome = await tryReserve(tx, request, { waiterId, mayWait: true });
    if (isAnswered(outcome)) recordNotice(tx, grantNotice(waiter, outcome.reservations));
  } catch (error) {
    if (!(error instanceof Problem) || error.code === 'unavailable') throw error;
    takeOut(tx, waiter, [error.message, error.toJSON().hint].join(' '));
  }
}

/** Stands in for the calls that queued agents do not keep open. */
@Injectable()
export class QueueReaction implements Reaction {
  constructor(
    private readonly database: Database,
    private readonly reviews: LineReviews,
  ) {}

  async look(projectId: number, now: Instant): Promise<NextSteps> {
    const queued = await listQueued(this.database, projectId);
    const delays = await together(
      queued.map((each) => this.reviews.delayOf(each, requestOf(each).patterns)),
    );
    const due = queued.filter((_, at) => delays[at] === 0).slice(0, TRIED_AT_ONCE);
    const act = async (tx: Transaction): Promise<void> => {
      for (const { id } of due) await tryFor(tx, id);
    };
    return {
      act: due.length > 0 ? act : undefined,
      deadlines: queued.flatMap(({ alive_until }, at) =>
        delays[at]
          ? addSeconds(now, Math.min(delays[at], millisecondsBetween(now, alive_until)) / 1000)
          : [],
      ),
    };
  }
}
