import { paginate } from '../core/collections.js';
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
  withReasons,
  type Hold,
  type HoldFilter,
} from './holds.queries.js';
import type { Pattern } from './patterns/pattern.js';
import { WorkBudget } from './patterns/work-budget.js';
import { holdsNamed, release, whyNotHeld } from './releasing.rules.js';
import { refuseWaiters } from './waiters.queries.js';

/** A transaction keeps no more holds than this in memory, whatever their reasons. */
export const HOLDS_AT_ONCE = LIMITS.pathsPerCall;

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
): Promise<{ live: Hold[]; lapsed: Hold[] }> {
  const open = await findNearbyHolds(tx.reading(holdsProjection), tx.projectId, patterns);
  return {
    live: open.filter((hold) => isLive(hold, tx.now)),
    lapsed: open.filter((hold) => !isLive(hold, tx.now)),
  };
}

export function wholeHolds(tx: Transaction, holds: Hold[]): Promise<Reservation[]> {
  return withReasons(tx.reading(holdsProjection), tx.projectId, holds);
}

/** Call it before giving paths to an agent, so that the log never shows two holders at once. */
export async function logExpiry(tx: Transaction, lapsed: Hold[]): Promise<void> {
  for (let from = 0; from < lapsed.length; from += HOLDS_AT_ONCE) {
    if (from > 0) await tx.flush();
    carryOut(tx, expire(await wholeHolds(tx, lapsed.slice(from, from + HOLDS_AT_ONCE)), tx.now));
  }
}

/** Logs the expiry of a page of the project's lapsed holds. Returns whether more may be left. */
export async function logSomeExpiries(tx: Transaction): Promise<boolean> {
  const lapsed = await findLapsedHolds(
    tx.reading(holdsProjection),
    tx.projectId,
    tx.now,
    HOLDS_AT_ONCE,
  );
  await logExpiry(tx, lapsed);
  return lapsed.length === HOLDS_AT_ONCE;
}

export interface OwnHolds {
  holds: Reservation[];
  not_held: NotHeld[];
  has_more: boolean;
}

/** The agent's live holds that the paths name; with no paths, a page of them all. */
export async function selectOwnHolds(
  tx: Transaction,
  agentName: string,
  patterns: Pattern[] | undefined,
  afterId?: number,
): Promise<OwnHolds> {
  if (!patterns) {
    const rows = await liveHolds(tx, { agentName, afterId, limit: HOLDS_AT_ONCE + 1 });
    const { page, has_more } = paginate(rows, HOLDS_AT_ONCE);
    return { holds: page, not_held: [], has_more };
  }
  const { live, lapsed } = await holdsNear(tx, patterns);
  const { named, unmatched } = holdsNamed(patterns, agentName, live);
  const holds = await wholeHolds(tx, named);
  if (unmatched.length === 0) return { holds, not_held: [], has_more: false };
  const past = await findExpiredHolds(
    tx.reading(holdsProjection),
    tx.projectId,
    agentName,
    unmatched.map(({ key }) => key),
  );
  return {
    holds,
    has_more: false,
    not_held: whyNotHeld(unmatched, agentName, {
      live,
      expired: [...past, ...lapsed],
      budget: new WorkBudget(),
    }),
  };
}

/** Ends what an agent waits for, and a page of what it holds. Its session ends with the last page. */
export async function endHoldsOf(
  tx: Transaction,
  agentName: string,
  by: string | null,
): Promise<OwnHolds> {
  const own = await selectOwnHolds(tx, agentName, undefined);
  tx.record(release(own.holds, by, 'session_ended'));
  tx.effect(refuseWaiters(tx.projectId, { agent_name: agentName }, { cause: 'session_ended' }));
  return own;
}
