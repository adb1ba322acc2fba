import { paginate } from '../../common/collections.js';
import { recordNotice } from '../../mail/sending.js';
import { LIMITS } from '../../protocol/limits.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import { expire, splitByExpiry, type Decision } from '../expiry/expiry.rules.js';
import type { NotHeld, Reservation } from '../files.answers.js';
import type { Pattern } from '../patterns/pattern.js';
import { WorkBudget } from '../patterns/work-budget.js';
import { release, reservationsNamed, whyNotHeld } from '../releasing/releasing.rules.js';
import { refuseWaiters } from '../waiting/waiters.queries.js';
import { findNearbyReservations, withReasons, type NearbyReservation } from './nearby.queries.js';
import { reservationsProjection } from './reservations.projection.js';
import {
  findExpiredReservations,
  findOverdueReservations,
  listLiveReservations,
  type ReservationFilter,
} from './reservations.queries.js';

/** A transaction keeps no more reservations than this in memory, whatever their reasons. */
export const RESERVATIONS_AT_ONCE = LIMITS.pathsPerCall;

export function recordDecision(tx: Transaction, { events, notices }: Decision): void {
  tx.record(events);
  for (const notice of notices) recordNotice(tx, notice);
}

export function liveReservations(
  tx: Transaction,
  filter: ReservationFilter,
): Promise<Reservation[]> {
  return listLiveReservations(tx.reading(reservationsProjection), tx.projectId, {
    ...filter,
    now: tx.now,
  });
}

export async function reservationsNear(
  tx: Transaction,
  patterns: Pattern[],
): Promise<{ live: NearbyReservation[]; overdue: NearbyReservation[] }> {
  const open = await findNearbyReservations(
    tx.reading(reservationsProjection),
    tx.projectId,
    patterns,
  );
  return splitByExpiry(open, tx.now);
}

export function wholeReservations(
  tx: Transaction,
  reservations: NearbyReservation[],
): Promise<Reservation[]> {
  return withReasons(tx.reading(reservationsProjection), tx.projectId, reservations);
}

/** Call it before giving paths to an agent, so that the log never shows two holders at once. */
export async function logExpiry(tx: Transaction, overdue: NearbyReservation[]): Promise<void> {
  for (let from = 0; from < overdue.length; from += RESERVATIONS_AT_ONCE) {
    if (from > 0) await tx.flush();
    recordDecision(
      tx,
      expire(await wholeReservations(tx, overdue.slice(from, from + RESERVATIONS_AT_ONCE)), tx.now),
    );
  }
}

/** Logs the expiry of a page of the project's overdue reservations. Returns whether more may be left. */
export async function logSomeExpiries(tx: Transaction): Promise<boolean> {
  const overdue = await findOverdueReservations(
    tx.reading(reservationsProjection),
    tx.projectId,
    tx.now,
    RESERVATIONS_AT_ONCE,
  );
  await logExpiry(tx, overdue);
  return overdue.length === RESERVATIONS_AT_ONCE;
}

export interface OwnReservations {
  reservations: Reservation[];
  not_held: NotHeld[];
  has_more: boolean;
}

/** The agent's live reservations that the paths name; with no paths, a page of them all. */
export async function selectOwnReservations(
  tx: Transaction,
  agentName: string,
  patterns: Pattern[] | undefined,
  afterId?: number,
): Promise<OwnReservations> {
  if (!patterns) {
    const rows = await liveReservations(tx, {
      agentName,
      afterId,
      limit: RESERVATIONS_AT_ONCE + 1,
    });
    const { page, has_more } = paginate(rows, RESERVATIONS_AT_ONCE);
    return { reservations: page, not_held: [], has_more };
  }
  const [{ live, overdue }, past] = await together([
    reservationsNear(tx, patterns),
    findExpiredReservations(
      tx.reading(reservationsProjection),
      tx.projectId,
      agentName,
      patterns.map(({ key }) => key),
    ),
  ]);
  const { named, unmatched } = reservationsNamed(patterns, agentName, live);
  const reservations = await wholeReservations(tx, named);
  if (unmatched.length === 0) return { reservations, not_held: [], has_more: false };
  return {
    reservations,
    has_more: false,
    not_held: whyNotHeld(unmatched, agentName, {
      live,
      expired: [...past, ...overdue],
      budget: new WorkBudget(),
    }),
  };
}

/** Ends what an agent waits for, and a page of what it holds. Its session ends with the last page. */
export async function endReservationsOf(
  tx: Transaction,
  agentName: string,
): Promise<OwnReservations> {
  const own = await selectOwnReservations(tx, agentName, undefined);
  tx.record(release(own.reservations, agentName, 'session_ended'));
  tx.effect(refuseWaiters(tx.projectId, { agents: [agentName] }, { cause: 'session_ended' }));
  return own;
}
