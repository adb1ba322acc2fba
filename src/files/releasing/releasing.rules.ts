import { entry, groupBy, unique } from '../../common/collections.js';
import { isSameName, quote } from '../../common/text.js';
import { withWarnings } from '../../core/shapes.js';
import { inBrief, type Notice, pathList } from '../../mail/notices.rules.js';
import { fieldProblem } from '../../protocol/problem.js';
import type { Decision } from '../expiry/expiry.rules.js';
import type { NotHeld, ReleaseAnswer, Reservation } from '../files.answers.js';
import type { ReleaseCause, ReservationEvent } from '../files.events.js';
import { pathSharedWithHeld } from '../patterns/overlap.js';
import { heldPattern, type Pattern, storedPattern } from '../patterns/pattern.js';
import type { WorkBudget } from '../patterns/work-budget.js';
import type { NearbyReservation } from '../reservations/nearby.queries.js';
import { ownByKey } from '../reserving/reserving.rules.js';
import type { Waiter } from '../waiting/waiters.queries.js';
import { requestOf } from '../waiting/who-gets-paths.rules.js';

export function release(
  reservations: Reservation[],
  by: string | null,
  cause: ReleaseCause,
  reason?: string,
): ReservationEvent[] {
  return reservations.map((reservation) => ({
    type: 'reservation.released',
    agent_name: by,
    data: { reservation, cause, reason },
  }));
}

/** A reservation keeps its id when it is handed off, so an id alone may name another's by now. */
export function requireHolder(reservations: Reservation[], expected: string | undefined): void {
  const passed = reservations.find(
    ({ agent_name }) => !isSameName(agent_name, expected ?? agent_name),
  );
  if (!passed) return;
  throw fieldProblem(
    'not_holder',
    'holder',
    `${passed.agent_name} holds ${quote(passed.path)}, not ${expected}. Nothing was released.`,
    'Look at the reservations again.',
  );
}

/** Ends reservations whoever has them, and tells each holder who did it and why. */
export function forceRelease(reservations: Reservation[], by: string, reason: string): Decision {
  const others = reservations.filter(({ agent_name }) => agent_name !== by);
  const notices = [...groupBy(others, ({ agent_name }) => agent_name)].map(([to, own]): Notice => {
    const paths = own.map(({ path }) => path);
    return {
      to,
      importance: 'high',
      subject: `${by} released your reservation: ${inBrief(paths)}`,
      body_md: `${by} ended your reservation on:\n\n${pathList(paths)}\n\nTheir reason:\n\n${reason.replace(/^/gm, '> ')}`,
      advice: ['forced'],
      premises: paths.map((name) => ({ kind: 'not_held', name })),
    };
  });
  return { events: release(reservations, by, 'forced', reason), notices };
}

/** `src/auth` names a reservation on `src/auth/` too, and the other way round. */
function keysNamedBy({ key }: Pattern): string[] {
  return [key, key.endsWith('/**') ? key.slice(0, -'/**'.length) : `${key}/**`];
}

/** The agent's reservations that these paths name, and the paths that name none. */
export function reservationsNamed(
  patterns: Pattern[],
  agentName: string,
  reservations: NearbyReservation[],
): { named: NearbyReservation[]; unmatched: Pattern[] } {
  const own = groupBy(
    reservations.filter(({ agent_name }) => agent_name === agentName),
    ({ path }) => storedPattern(path).key,
  );
  const found = patterns.map((pattern) =>
    keysNamedBy(pattern)
      .map((key) => own.get(key))
      .find(Boolean),
  );
  return {
    named: unique(found.flatMap((alike) => alike ?? [])),
    unmatched: patterns.filter((_, index) => !found[index]),
  };
}

interface Releasing {
  reservations: Reservation[];
  places: Waiter[];
  rest: Pick<ReleaseAnswer, 'not_held' | 'unqueued' | 'warnings'>;
}

/** A task's reservation ends before its claim only if it is named. A queued place goes with any of its paths. */
export function whatToRelease(
  own: { reservations: Reservation[]; not_held: NotHeld[] },
  queued: Waiter[],
  patterns: Pattern[] | undefined,
): Releasing {
  const keysOf = (waiter: Waiter): string[] => requestOf(waiter).patterns.flatMap(keysNamedBy);
  const named = new Set(patterns?.map(({ key }) => key));
  const places = queued.filter((each) => !patterns || keysOf(each).some((key) => named.has(key)));
  const leftKeys = new Set(places.flatMap(keysOf));
  const not_held = own.not_held.filter(({ path }) => !leftKeys.has(storedPattern(path).key));
  const unqueued = places.length > 0 && { unqueued: places.flatMap(({ paths }) => paths) };
  const tasks = patterns ? [] : unique(own.reservations.flatMap(({ task_id }) => task_id ?? []));
  const detail = `You keep the files of task ${tasks.slice(0, 10).join(', ')} until you finish it or give it back.`;
  return {
    reservations: own.reservations.filter(({ task_id }) => patterns ?? !task_id),
    places,
    rest: withWarnings(
      { not_held, ...unqueued },
      tasks.length > 0 ? [{ code: 'kept_for_task', detail }] : [],
    ),
  };
}

export const endOfTurn = (own: {
  reservations: Reservation[];
  not_held: NotHeld[];
}): Releasing => ({
  reservations: own.reservations.filter(({ turn_scope }) => turn_scope),
  places: [],
  rest: { not_held: own.not_held },
});

export interface NearbyFacts {
  live: NearbyReservation[];
  expired: NearbyReservation[];
  budget: WorkBudget;
}

export function whyNotHeld(
  patterns: Pattern[],
  agentName: string,
  { live, expired, budget }: NearbyFacts,
): NotHeld[] {
  const expiredByKey = ownByKey(agentName, expired);
  const ownFirst = live.toSorted(
    (a, b) => Number(b.agent_name === agentName) - Number(a.agent_name === agentName),
  );
  const parsed = new Map<NearbyReservation, Pattern>();
  const heldOf = (reservation: NearbyReservation, asked: Pattern): Pattern =>
    entry(parsed, reservation, () => heldPattern(reservation, asked, budget));
  return patterns.map((pattern) => {
    const lost = expiredByKey.get(pattern.key);
    const near = ownFirst.find(
      (reservation) =>
        pathSharedWithHeld(pattern, heldOf(reservation, pattern), budget) !== undefined,
    );
    const reasons = [
      lost && `Your reservation expired at ${lost.expires_at}.`,
      near &&
        (near.agent_name === agentName
          ? `It is part of, or overlaps, your reservation ${quote(near.path)}: name that path.`
          : `${near.agent_name} holds ${quote(near.path)}.`),
    ];
    return { path: pattern.path, detail: reasons.filter(Boolean).join(' ') || 'Nobody holds it.' };
  });
}
