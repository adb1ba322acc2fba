import { LIMITS } from '../../core/limits.js';
import { invalidField } from '../../core/problem.js';
import { addSeconds, type Instant } from '../../core/time.js';
import type { Claim } from '../conflicts/conflicts.rules.js';
import type { Reservation } from '../files.answers.js';
import type { ReservationEvent } from '../files.events.js';
import type { NearbyReservation } from '../reservations/nearby.queries.js';
import { storedPattern } from '../patterns/pattern.js';

export interface ReserveRequest extends Claim {
  agent_name: string;
  reason?: string;
  ttl_seconds: number;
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

/** Grants a request that conflicts with nothing. A path already held keeps its id. */
export function grant(
  { agent_name, patterns, exclusive, reason, ttl_seconds }: ReserveRequest,
  { nearby, liveCount, now, nextId }: GrantFacts,
): ReservationEvent[] {
  const own = ownByKey(agent_name, nearby);
  const added = patterns.filter(({ key }) => !own.has(key)).length;
  if (added > 0 && liveCount + added > LIMITS.liveReservations) {
    throw invalidField(
      'paths',
      `The project would have ${liveCount + added} live reservations; the limit is ${LIMITS.liveReservations}.`,
      'Release some, or reserve folders and globs in place of single files.',
    );
  }
  return patterns.map(({ key, path, is_file }) => {
    const held = own.get(key);
    const reservation = {
      id: held?.id ?? nextId(),
      agent_name,
      path,
      ...(is_file && { is_file }),
      exclusive,
      reason: reason ?? null,
      created_at: held?.created_at ?? now,
      expires_at: addSeconds(now, ttl_seconds),
    };
    return {
      type: held ? 'reservation.renewed' : 'reservation.granted',
      agent_name,
      data: { reservation },
    };
  });
}

export function renew(
  reservations: Reservation[],
  ttlSeconds: number,
  now: Instant,
): ReservationEvent[] {
  const expires_at = addSeconds(now, ttlSeconds);
  return reservations.map((reservation) => ({
    type: 'reservation.renewed',
    agent_name: reservation.agent_name,
    data: { reservation: { ...reservation, expires_at } },
  }));
}

export const reservationsIn = (events: ReservationEvent[]): Reservation[] =>
  events.map(({ data }) => data.reservation);
