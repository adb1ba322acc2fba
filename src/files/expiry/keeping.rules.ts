import { millisecondsBetween, type Instant } from '../../common/time.js';
import type { Reservation } from '../files.answers.js';
import type { ReservationEvent } from '../files.events.js';
import { renew } from '../reserving/reserving.rules.js';

/**
 * A reservation is renewed in the last tenth of its time, so that a restart of the service does not
 * lose it: within these bounds, and never in its first half.
 */
export const [SHORT_LEAD_SECONDS, LONG_LEAD_SECONDS] = [10, 300];
/** The exception, for one of a few seconds, so that a busy service is still in time. */
export const LEAST_LEAD_SECONDS = 2;

/** The longest step is also the longest that a waiter waits because of it. */
const [SHORTEST_STEP_SECONDS, LONGEST_STEP_SECONDS] = [5, 600];

/** `from_at` is when it was last granted or renewed. */
export type EndingReservation = Reservation & { from_at: Instant };

/** Renews a working agent's reservations for as long as they last ran, but none that someone waits for. */
export function keep(
  ending: EndingReservation[],
  awaitedIds: Set<number>,
  now: Instant,
): ReservationEvent[] {
  return ending
    .filter(({ id }) => !awaitedIds.has(id))
    .flatMap(({ from_at, ...reservation }) => {
      const lasted = millisecondsBetween(from_at, reservation.expires_at) / 1000;
      const step = Math.min(Math.max(lasted, SHORTEST_STEP_SECONDS), LONGEST_STEP_SECONDS);
      return renew([reservation], { ttl_seconds: step }, now);
    })
    .map((event) => ({ ...event, agent_name: null }));
}
