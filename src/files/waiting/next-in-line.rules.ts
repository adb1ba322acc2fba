import { millisecondsBetween, type Instant } from '../../core/time.js';
import {
  claimsConflict,
  conflictsOf,
  type Claim,
  type FoundConflict,
} from '../conflicts/conflicts.rules.js';
import { storedPattern } from '../patterns/pattern.js';
import type { WorkBudget } from '../patterns/work-budget.js';
import type { NearbyReservation } from '../reservations/nearby.queries.js';
import type { Waiter } from './waiters.queries.js';

/** An older waiter's instance usually claims its paths within milliseconds. */
export const GIVE_WAY_MS = 100;

/** What a waiter wants, and its place in line: the lowest id is the oldest. */
export interface WaitingClaim extends Claim {
  id: number;
  agent_name: string;
}

export const claimOf = ({ id, agent_name, exclusive, paths, files }: Waiter): WaitingClaim => ({
  id,
  agent_name,
  exclusive,
  patterns: paths.map((path) => storedPattern(path, files?.includes(path))),
});

/** The older waiters in whose way this claim would stand, oldest first. */
export function* rivalsInLine(
  claim: WaitingClaim,
  line: WaitingClaim[],
  budget: WorkBudget,
): Generator<WaitingClaim> {
  for (const other of line) {
    if (other.id >= claim.id) return;
    if (claimsConflict(claim, other, budget)) yield other;
  }
}

/** A rival goes first only once all its paths are free: until then it blocks nobody. */
export function mustGiveWay(
  rivals: Claim[],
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
