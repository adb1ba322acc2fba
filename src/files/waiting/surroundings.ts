import type { Instant } from '../../common/time.js';
import type { Queryable } from '../../store/sql.js';
import { together } from '../../store/together.js';
import { splitByExpiry } from '../expiry/expiry.rules.js';
import type { Pattern } from '../patterns/pattern.js';
import { findNearbyReservations, type NearbyReservation } from '../reservations/nearby.queries.js';
import { readLine, type Waiter } from './waiters.queries.js';
import { Line } from './who-gets-paths.rules.js';

/** All that may keep an agent from some paths. */
export interface Surroundings {
  live: NearbyReservation[];
  overdue: NearbyReservation[];
  waiters: Waiter[];
  line: Line;
  now: Instant;
}

/** It takes one round trip, or none for no patterns. */
export async function readSurroundings(
  db: Queryable,
  projectId: number,
  patterns: Pattern[],
  clock: Instant | Promise<Instant>,
): Promise<Surroundings> {
  const openNear = (wanted: Pattern[]): Promise<NearbyReservation[]> =>
    findNearbyReservations(db, projectId, wanted);
  const [open, waiters, now] = await together([
    patterns.length > 0 ? openNear(patterns) : [],
    patterns.length > 0 ? readLine(db, projectId) : [],
    clock,
  ]);
  const { live, overdue } = splitByExpiry(open, now);
  const readLive = async (others: Pattern[]): Promise<NearbyReservation[]> =>
    splitByExpiry(await openNear(others), now).live;
  return { live, overdue, waiters, now, line: new Line(waiters, { patterns, live }, readLive) };
}
