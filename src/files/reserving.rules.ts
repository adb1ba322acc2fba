import { LIMITS } from '../core/limits.js';
import { invalidField } from '../core/problem.js';
import { addSeconds, type Instant } from '../core/time.js';
import type { Claim } from './conflicts.rules.js';
import type { Reservation } from './files.answers.js';
import type { HoldEvent } from './files.events.js';
import type { Hold } from './holds.queries.js';
import { storedPattern } from './patterns/pattern.js';

export interface Request extends Claim {
  agent_name: string;
  reason?: string;
  ttl_seconds: number;
}

export interface Ground {
  /** The live holds near the request's paths. */
  nearby: Hold[];
  /** How many holds are live in the whole project. */
  liveCount: number;
  now: Instant;
  nextId: () => number;
}

export function ownHoldsByKey(agentName: string, holds: Hold[]): Map<string, Hold> {
  return new Map(
    holds
      .filter(({ agent_name }) => agent_name === agentName)
      .map((hold) => [storedPattern(hold.path).key, hold]),
  );
}

/** Grants a request that clashes with nothing. A path already held keeps its id. */
export function grant(
  { agent_name, patterns, exclusive, reason, ttl_seconds }: Request,
  { nearby, liveCount, now, nextId }: Ground,
): HoldEvent[] {
  const own = ownHoldsByKey(agent_name, nearby);
  const added = patterns.filter(({ key }) => !own.has(key)).length;
  if (added > 0 && liveCount + added > LIMITS.liveReservations) {
    throw invalidField(
      'paths',
      `The project would have ${liveCount + added} live reservations; the limit is ${LIMITS.liveReservations}.`,
      'Release some, or reserve folders and globs in place of single files.',
    );
  }
  return patterns.map(({ key, path }) => {
    const held = own.get(key);
    const reservation = {
      id: held?.id ?? nextId(),
      agent_name,
      path,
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

export function renew(holds: Reservation[], ttlSeconds: number, now: Instant): HoldEvent[] {
  const expires_at = addSeconds(now, ttlSeconds);
  return holds.map((hold) => ({
    type: 'reservation.renewed',
    agent_name: hold.agent_name,
    data: { reservation: { ...hold, expires_at } },
  }));
}

export const holdsIn = (events: HoldEvent[]): Reservation[] =>
  events.map(({ data }) => data.reservation);
