import { millisecondsBetween, type Instant } from '../../common/time.js';
import {
  requestsConflict,
  conflictsOf,
  type PathRequest,
  type FoundConflict,
} from '../conflicts/conflicts.rules.js';
import { storedPattern } from '../patterns/pattern.js';
import type { WorkBudget } from '../patterns/work-budget.js';
import type { NearbyReservation } from '../reservations/nearby.queries.js';
import type { Waiter } from './waiters.queries.js';

/** An older waiter's instance usually takes its paths within milliseconds. */
export const GIVE_WAY_MS = 100;

/** What a waiter wants, and its place in line: the lowest id is the oldest. */
export interface WaitingRequest extends PathRequest {
  id: number;
  agent_name: string;
}

export const requestOf = ({ id, agent_name, exclusive, paths, files }: Waiter): WaitingRequest => ({
  id,
  agent_name,
  exclusive,
  patterns: paths.map((path) => storedPattern(path, files?.includes(path))),
});

/** The older waiters in whose way this request would stand, oldest first. */
export function* rivalsInLine(
  request: WaitingRequest,
  line: WaitingRequest[],
  budget: WorkBudget,
): Generator<WaitingRequest> {
  for (const other of line) {
    if (other.id >= request.id) return;
    if (requestsConflict(request, other, budget)) yield other;
  }
}

/** A rival goes first only once all its paths are free: until then it blocks nobody. */
export function mustGiveWay(
  rivals: PathRequest[],
  live: NearbyReservation[],
  budget: WorkBudget,
): boolean {
  return rivals.some((rival) => conflictsOf(rival, live, budget).length === 0);
}

/** No event need announce an expiry in time, so a blocked waiter looks again then. */
export function untilFirstExpiry(conflicts: FoundConflict[], now: Instant): number {
  const ends = conflicts.map(({ reservation }) => millisecondsBetween(now, reservation.expires_at));
  return Math.max(1, Math.min(...ends));
}
