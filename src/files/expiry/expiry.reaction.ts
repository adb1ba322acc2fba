import { Injectable } from '@nestjs/common';
import { Hearing } from '../../agents/hearing.js';
import { sinceGapBegan } from '../../agents/hearing.rules.js';
import { addSeconds, type Instant } from '../../common/time.js';
import { Database } from '../../store/database.js';
import type { NextSteps, Reaction } from '../../store/reaction.js';
import type { Queryable } from '../../store/sql.js';
import { together } from '../../store/together.js';
import type { ReservationEvent } from '../files.events.js';
import { logSomeExpiries, RESERVATIONS_AT_ONCE } from '../reservations/reservations.js';
import { reservationsProjection } from '../reservations/reservations.projection.js';
import { readBlockedWaiters } from '../waiting/blockers.js';
import { findEndingReservations, findNextEnds } from './keeping.queries.js';
import { keep } from './keeping.rules.js';

/** The renewals of a page of reservations, and the id after which more may be left. `since` takes in those that have run out. */
async function renewalsOf(
  db: Queryable,
  projectId: number,
  page: { now: Instant; since: Instant; afterId: number },
): Promise<{ events: ReservationEvent[]; lastId?: number }> {
  const [ending, line] = await together([
    findEndingReservations(db, projectId, { ...page, limit: RESERVATIONS_AT_ONCE }),
    readBlockedWaiters(db, projectId, page.since < page.now ? 'open' : 'live'),
  ]);
  const awaited = new Set(line.flatMap(({ blockers }) => blockers.map(({ id }) => id)));
  return { events: keep(ending, awaited, page.now), lastId: ending[RESERVATIONS_AT_ONCE - 1]?.id };
}

/** Renews what it may, a page at a time, and then logs the expiries. */
function renewThenExpire(pausedMs: number): NonNullable<NextSteps['act']> {
  let afterId: number | undefined = 0;
  return async (tx) => {
    if (afterId !== undefined) {
      const page = { now: tx.now, since: addSeconds(tx.now, -pausedMs / 1000), afterId };
      const { events, lastId } = await renewalsOf(
        tx.reading(reservationsProjection),
        tx.projectId,
        page,
      );
      tx.record(events);
      afterId = lastId;
    }
    return afterId !== undefined || logSomeExpiries(tx);
  };
}

/**
 * Keeps reservations from running out under an agent that is working, and logs the expiry of the rest. An
 * overdue reservation has ended whether or not that is logged yet.
 */
@Injectable()
export class ExpiryReaction implements Reaction {
  constructor(
    private readonly database: Database,
    private readonly hearing: Hearing,
  ) {}

  async look(projectId: number, now: Instant): Promise<NextSteps> {
    const { expires_at, renewal_at, is_ending } = await findNextEnds(this.database, projectId, now);
    const heard = this.hearing.note();
    if (!heard) return { deadlines: [addSeconds(now, 1)] };
    const isOverdue = expires_at !== null && expires_at <= now;
    // A working agent gets back what ran out while the service was paused, unless another has taken it.
    if (isOverdue) return { act: renewThenExpire(sinceGapBegan(heard)) };
    const due =
      is_ending && (await renewalsOf(this.database, projectId, { now, since: now, afterId: 0 }));
    const isDue = due && (due.events.length > 0 || due.lastId !== undefined);
    return {
      act: isDue ? renewThenExpire(sinceGapBegan(heard)) : undefined,
      deadlines: [expires_at, renewal_at],
    };
  }
}
