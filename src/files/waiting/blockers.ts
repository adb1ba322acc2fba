import { unique } from '../../common/collections.js';
import type { Queryable } from '../../store/sql.js';
import { conflictsOf } from '../conflicts/conflicts.rules.js';
import { ifAffordable, WorkBudget } from '../patterns/work-budget.js';
import { findNearbyReservations, type NearbyReservation } from '../reservations/nearby.queries.js';
import { listWaiters, type ShownWaiter } from './waiters.queries.js';
import { requestOf } from './who-gets-paths.rules.js';

export interface BlockedWaiter {
  waiter: ShownWaiter;
  blockers: NearbyReservation[];
  heldPaths: string[];
}

/** The line, oldest first, with the reservations that each waits for. */
export async function readBlockedWaiters(
  db: Queryable,
  projectId: number,
  only: 'open' | 'live' = 'live',
): Promise<BlockedWaiter[]> {
  const inLine = await listWaiters(db, projectId);
  if (inLine.length === 0) return [];
  const patterns = inLine.flatMap((waiter) => requestOf(waiter).patterns);
  const reservations = await findNearbyReservations(db, projectId, patterns, only);
  const budget = new WorkBudget();
  const blocked: BlockedWaiter[] = [];
  for (const waiter of inLine) {
    const conflicts =
      (await ifAffordable(() => conflictsOf(requestOf(waiter), reservations, budget))) ?? [];
    blocked.push({
      waiter,
      blockers: unique(conflicts.map(({ reservation }) => reservation)),
      heldPaths: unique(conflicts.map(({ path }) => path)),
    });
  }
  return blocked;
}
