import { Injectable } from '@nestjs/common';
import { addSeconds, type Instant } from '../../common/time.js';
import { recordNotice } from '../../mail/sending.js';
import { Database } from '../../store/database.js';
import type { NextSteps, Reaction } from '../../store/reaction.js';
import type { Queryable } from '../../store/sql.js';
import type { Transaction } from '../../store/transaction.js';
import { reservationsProjection } from '../reservations/reservations.projection.js';
import { type BlockedWaiter, readBlockedWaiters } from './blockers.js';
import { settlingTimes, untoldWaits, type Wait, waitNotices } from './wait-notices.rules.js';
import { LEASE_SECONDS, listToldWaits } from './waiters.queries.js';

async function readWaits(
  db: Queryable,
  projectId: number,
  now: Instant,
): Promise<{ line: BlockedWaiter[]; untold: Wait[] }> {
  const line = await readBlockedWaiters(db, projectId);
  const told = line.length > 0 ? await listToldWaits(db, projectId) : [];
  return { line, untold: untoldWaits(line, told, now) };
}

async function tellHolders(tx: Transaction): Promise<void> {
  const { untold } = await readWaits(tx.reading(reservationsProjection), tx.projectId, tx.now);
  for (const notice of waitNotices(untold)) recordNotice(tx, notice);
}

/** Tells a holder that someone waits. The waiting call does not, because the holder may change during the wait. */
@Injectable()
export class WaitNoticesReaction implements Reaction {
  constructor(private readonly database: Database) {}

  async look(projectId: number, now: Instant): Promise<NextSteps> {
    const { line, untold } = await readWaits(this.database, projectId, now);
    // A waiter whose instance dies leaves the line with no write.
    const isLeased = line.some(({ waiter }) => waiter.ttl_seconds === null);
    return {
      act: untold.length > 0 ? tellHolders : undefined,
      deadlines: [...settlingTimes(line, now), isLeased ? addSeconds(now, LEASE_SECONDS) : null],
    };
  }
}
