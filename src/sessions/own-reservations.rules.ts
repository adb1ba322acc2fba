import type { Warning } from '../core/shapes.js';
import type { Reservation } from '../files/files.answers.js';
import { LIMITS } from '../protocol/limits.js';

const MOST_SHOWN = LIMITS.pathsPerCall;
/** One more than is shown, to tell whether there are more. */
export const OWN_RESERVATIONS_READ = MOST_SHOWN + 1;

/** An agent may hold tens of thousands of paths, which no answer about it should carry. */
export function ownReservationsInBrief(own: Reservation[]): {
  reservations: Reservation[];
  warnings: Warning[];
} {
  const reservations = own.slice(0, MOST_SHOWN);
  if (own.length <= MOST_SHOWN) return { reservations, warnings: [] };
  const detail = `Only the oldest ${MOST_SHOWN} reservations are listed. List the agent's reservations with after_id=${reservations.at(-1)!.id} for the rest.`;
  return { reservations, warnings: [{ code: 'reservations_truncated', detail }] };
}
