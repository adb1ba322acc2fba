import { LIMITS } from '../core/limits.js';
import { postNotice } from '../mail/post.js';
import type { Transaction } from '../store/transaction.js';
import { expire, isLive, type Decision } from './expiry.rules.js';
import type { NotHeld, Reservation } from './files.answers.js';
import { holdsProjection } from './holds.projection.js';
import {
  findExpiredHolds,
  findLapsedHolds,
  findNearbyHolds,
  listLiveHolds,
  type HoldFilter,
} from './holds.queries.js';
import type { Pattern } from './patterns/pattern.js';
import { WorkBudget } from './patterns/work-budget.js';
import { holdsNamed, release, whyNotHeld } from './releasing.rules.js';
import { refuseWaiters } from './waiters.queries.js';

export function carryOut(tx: Transaction, { events, notices }: Decision): void {
  tx.record(events);
  for (const notice of notices) postNotice(tx, notice);
}

export function liveHolds(tx: Transaction, filter: HoldFilter): Promise<Reservation[]> {
  return listLiveHolds(tx.reading(holdsProjection), tx.projectId, { ...filter, now: tx.now });
}

export async function holdsNear(
  tx: Transaction,
  patterns: Pattern[],
): Promise<{ live: Reservation[]; lapsed: Reservation[] }> {
  const open = await findNearbyHolds(tx.reading(holdsProjection), tx.projectId, patterns);
  return {
    live: open.filter((hold) => isLive(hold, tx.now)),
    lapsed: open.filter((hold) => !isLive(hold, tx.now)),
  };
}

export function lapsedHolds(tx: Transaction): Promise<Reservation[]> {
  return findLapsedHolds(
    tx.reading(holdsProjection),
    tx.projectId,
    tx.now,
    LIMITS.liveReservations,
  );
}

/** Call it before giving paths to an agent, so that the log never shows two holders at once. */
export function logExpiry(tx: Transaction, lapsed: Reservation[]): void {
  carryOut(tx, expire(lapsed, tx.now));
}

/** The agent's live holds that the paths name, or all of them if no paths are given. */
export async function selectOwnHolds(
  tx: Transaction,
  agentName: string,
  patterns: Pattern[] | undefined,
): Promise<{ holds: Reservation[]; not_held: NotHeld[] }> {
  if (!patterns) return { holds: await liveHolds(tx, { agentName }), not_held: [] };
  const { live, lapsed } = await holdsNear(tx, patterns);
  const { named, unmatched } = holdsNamed(patterns, agentName, live);
  if (unmatched.length === 0) return { holds: named, not_held: [] };
  const past = await findExpiredHolds(
    tx.reading(holdsProjection),
    tx.projectId,
    agentName,
    unmatched.map(({ key }) => key),
  );
  return {
    holds: named,
    not_held: whyNotHeld(unmatched, agentName, {
      live,
      expired: [...past, ...lapsed],
      budget: new WorkBudget(),
    }),
  };
}

/** Ends what an agent holds and waits for, as its session ends. */
export async function endHoldsOf(
  tx: Transaction,
  agentName: string,
  by: string | null,
): Promise<Reservation[]> {
  const holds = await liveHolds(tx, { agentName });
  tx.record(release(holds, by, 'session_ended'));
  tx.effect(refuseWaiters(tx.projectId, { agent_name: agentName }, { cause: 'session_ended' }));
  return holds;
}
