import { partition } from '../../common/collections.js';
import { addSeconds, type Instant } from '../../common/time.js';
import { LIMITS } from '../../protocol/limits.js';
import { invalidField } from '../../protocol/problem.js';
import { isForCheckout, type PathRequest } from '../conflicts/conflicts.rules.js';
import type { Reservation } from '../files.answers.js';
import type { ReservationEvent } from '../files.events.js';
import { storedPattern } from '../patterns/pattern.js';
import type { NearbyReservation } from '../reservations/nearby.queries.js';

/** The `expires_at` of a task's reservations, which end with its claim instead. */
const NEVER: Instant = '9999-12-31T00:00:00.000Z';

/** How long from now. A time that the caller did not choose never shortens a reservation. */
export interface Term {
  ttl_seconds: number;
  mayShorten?: boolean;
}

export interface ReserveRequest extends PathRequest, Term {
  agent_name: string;
  reason?: string;
  queue?: boolean;
  /** Set for a claim. */
  task_id?: number;
  has_choice?: boolean | null;
}

function endOf(term: Term, held: NearbyReservation | undefined, now: Instant): Instant {
  const end = addSeconds(now, term.ttl_seconds);
  const stands = held && held.expires_at > end && (!term.mayShorten || held.task_id);
  return stands ? held.expires_at : end;
}

export interface GrantFacts {
  /** The live reservations near the request's paths. */
  nearby: NearbyReservation[];
  /** How many reservations are live in the whole project. */
  liveCount: number;
  now: Instant;
  nextId: () => number;
}

export function ownByKey(
  agentName: string,
  reservations: NearbyReservation[],
): Map<string, NearbyReservation> {
  return new Map(
    reservations
      .filter(({ agent_name }) => agent_name === agentName)
      .map((reservation) => [storedPattern(reservation.path).key, reservation]),
  );
}

/** Grants a request that conflicts with nothing. A path already held keeps its id, and its task. */
export function grant(
  request: ReserveRequest,
  { nearby, liveCount, now, nextId }: GrantFacts,
): ReservationEvent[] {
  const { agent_name, patterns, exclusive, reason, turn_scope } = request;
  // A shared reservation outlasts the turn for which an edit reserves the same file.
  const [forCheckout, others] = partition(nearby, isForCheckout);
  const own = ownByKey(agent_name, [
    ...(exclusive ? forCheckout : []),
    ...others.filter((held) => held.exclusive || !isForCheckout(request)),
  ]);
  const added = patterns.filter(({ key }) => !own.has(key)).length;
  if (added > 0 && liveCount + added > LIMITS.liveReservations) {
    throw invalidField(
      'paths',
      `The project would have ${liveCount + added} live reservations; the limit is ${LIMITS.liveReservations}.`,
      'Release some, or reserve folders and globs in place of single files.',
    );
  }
  return patterns.map((pattern) => {
    const { key, path, is_file } = pattern;
    const held = own.get(key);
    const task_id = request.task_id ?? held?.task_id;
    const reservation = {
      id: held?.id ?? nextId(),
      agent_name,
      path,
      ...(is_file && { is_file }),
      exclusive: exclusive || (task_id !== undefined && held?.exclusive === true),
      reason: reason ?? (task_id ? `Task ${task_id}` : null),
      created_at: held?.created_at ?? now,
      expires_at: task_id ? NEVER : endOf(request, held, now),
      ...(task_id ? { task_id } : turn_scope && { turn_scope }),
    };
    return {
      type: held ? 'reservation.renewed' : 'reservation.granted',
      agent_name,
      data: { reservation },
      pattern,
    };
  });
}

export function renew(reservations: Reservation[], term: Term, now: Instant): ReservationEvent[] {
  return reservations.map((reservation) => ({
    type: 'reservation.renewed',
    agent_name: reservation.agent_name,
    data: { reservation: { ...reservation, expires_at: endOf(term, reservation, now) } },
  }));
}

export const reservationsIn = (events: ReservationEvent[]): Reservation[] =>
  events.map(({ data }) => data.reservation);
