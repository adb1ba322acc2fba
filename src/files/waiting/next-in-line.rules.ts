import { claimsConflict, conflictsOf, type Claim } from '../conflicts/conflicts.rules.js';
import { storedPattern } from '../patterns/pattern.js';
import type { WorkBudget } from '../patterns/work-budget.js';
import type { NearbyReservation } from '../reservations/nearby.queries.js';
import type { Waiter } from './waiters.queries.js';

export const claimOf = ({ agent_name, exclusive, paths }: Waiter): Claim => ({
  agent_name,
  exclusive,
  patterns: paths.map((path) => storedPattern(path)),
});

/** What the older waiters want, where this claim would stand in their way. */
export function rivalsInLine(claim: Claim, older: Waiter[], budget: WorkBudget): Claim[] {
  return older.map(claimOf).filter((theirs) => claimsConflict(claim, theirs, budget));
}

/** A rival goes first only once all its paths are free: until then it blocks nobody. */
export function mustGiveWay(
  rivals: Claim[],
  live: NearbyReservation[],
  budget: WorkBudget,
): boolean {
  return rivals.some((rival) => conflictsOf(rival, live, budget).length === 0);
}
