import { groupBy } from '../../common/collections.js';
import { quote } from '../../common/text.js';
import { addSeconds, type Instant } from '../../common/time.js';
import { pathList, requireRoomFor, whereItIs } from '../../mail/notices.rules.js';
import { LIMITS } from '../../protocol/limits.js';
import { Problem } from '../../protocol/problem.js';
import { conflictsOf, type FoundConflict, isForCheckout } from '../conflicts/conflicts.rules.js';
import type { CheckAnswer, NotHeld, Reservation } from '../files.answers.js';
import type { ReservationEvent } from '../files.events.js';
import type { HandoffInput } from '../files.inputs.js';
import { patternOf, storedPattern } from '../patterns/pattern.js';
import { WorkBudget } from '../patterns/work-budget.js';
import { release } from '../releasing/releasing.rules.js';
import type { NearbyReservation } from '../reservations/nearby.queries.js';
import { ownByKey } from '../reserving/reserving.rules.js';

export function notHolder(not_held: NotHeld[]): Problem {
  const [first] = not_held;
  const detail = first
    ? `You do not hold ${quote(first.path)}. ${first.detail}`
    : 'You hold nothing to hand off.';
  return new Problem('not_holder', detail, {
    hint: 'Nothing was handed off. Reserve the paths first, or send a plain message.',
    errors: [{ field: 'paths', detail }],
    not_held,
  });
}

/** Where the receiver would conflict with what the giver keeps. */
export function conflictsAfterHandoff(
  given: Reservation[],
  receiver: string,
  live: NearbyReservation[],
): FoundConflict[] {
  const givenIds = new Set(given.map(({ id }) => id));
  const kept = live.filter(
    ({ id, agent_name }) => agent_name === given[0]!.agent_name && !givenIds.has(id),
  );
  if (kept.length === 0) return [];
  const budget = new WorkBudget();
  const alike = groupBy(given, ({ exclusive, turn_scope }) => `${exclusive} ${turn_scope}`);
  return [...alike.values()].flatMap((some) =>
    conflictsOf({ ...some[0]!, agent_name: receiver, patterns: some.map(patternOf) }, kept, budget),
  );
}

/**
 * Removes `turn_scope` from reservations that are handed off. One that overlaps a shared reservation keeps it,
 * because without it the two would conflict.
 */
export function withoutTurns(given: Reservation[], live: NearbyReservation[]): Reservation[] {
  const patterns = given.filter(isForCheckout).map(patternOf);
  const crowded = new Set(
    conflictsOf({ exclusive: true, patterns }, live.filter(isShared)).map(({ path }) => path),
  );
  return given.map(({ turn_scope, ...rest }) =>
    turn_scope && crowded.has(rest.path) ? { ...rest, turn_scope } : rest,
  );
}

export function keptOverlap(answer: CheckAnswer): Problem {
  const { path, reservation } = answer.conflicts[0]!;
  return new Problem(
    'reservation_conflict',
    `You would keep ${quote(reservation.path)}, which overlaps ${quote(path)}. Nothing was handed off.`,
    {
      hint: 'Hand off the overlapping reservations too, or release them first.',
      ...answer,
    },
  );
}

export const isShared = ({ exclusive }: NearbyReservation): boolean => !exclusive;

/** The receiver's shared reservations of the very paths that it is given, which those replace. */
export function replacedReservations(
  given: Reservation[],
  receiver: string,
  live: NearbyReservation[],
): NearbyReservation[] {
  const receivers = ownByKey(receiver, live.filter(isShared));
  return (receivers.size > 0 ? given.filter(isShared) : []).flatMap(
    ({ path }) => receivers.get(storedPattern(path).key) ?? [],
  );
}

/** The reservations keep their ids. A task's claim does not go with them, but the receiver's claim stays. */
export function transfer(
  given: Reservation[],
  receiver: string,
  replaced: Reservation[],
  ttlSeconds: number,
  now: Instant,
): { merged: ReservationEvent[]; moved: ReservationEvent[] } {
  const from = given[0]!.agent_name;
  const ofClaims = new Map(
    replaced
      .filter(({ task_id }) => task_id)
      .map(({ path, task_id, expires_at }) => [storedPattern(path).key, { task_id, expires_at }]),
  );
  const moved = given.map(({ task_id, ...reservation }): ReservationEvent => ({
    type: 'reservation.transferred',
    agent_name: from,
    data: {
      reservation: {
        ...reservation,
        agent_name: receiver,
        expires_at: addSeconds(now, ttlSeconds),
        ...(ofClaims.size > 0 && ofClaims.get(storedPattern(reservation.path).key)),
      },
      from,
    },
  }));
  return { merged: release(replaced, from, 'merged'), moved };
}

/** The giver's words, then as many of the paths as fit in a message. */
export function handoffBody(
  input: Pick<HandoffInput, 'body_md' | 'branch' | 'commit'>,
  paths: string[],
): string {
  const bodyWith = (list: string): string =>
    [input.body_md, `These reservations are now yours:\n\n${list}`, ...whereItIs(input)]
      .filter(Boolean)
      .join('\n\n');
  const body = bodyWith(pathList(paths, LIMITS.bodyBytes - Buffer.byteLength(bodyWith(''))));
  return requireRoomFor('the paths, branch and commit', body);
}
