import { jsonBytes } from '../../common/text.js';
import type { Warning } from '../../core/shapes.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Reservation } from '../files.answers.js';

/** The reservations that a call has changed, as far as its answer has room to list them. */
export interface Listing {
  reservations: Reservation[];
  count: number;
  bytes: number;
}

export const NOTHING_LISTED: Listing = { reservations: [], count: 0, bytes: 0 };

export function extendListing(listing: Listing, more: Reservation[]): Listing {
  let { bytes } = listing;
  const fitting = more.filter(
    (reservation) => (bytes += jsonBytes(reservation)) <= LIMITS.listedReservationBytes,
  );
  return {
    reservations: listing.reservations.concat(fitting),
    count: listing.count + more.length,
    bytes,
  };
}

export function warningsOf({ reservations, count }: Listing): Warning[] {
  if (reservations.length === count) return [];
  const detail = `All ${count} reservations were dealt with, but only the oldest ${reservations.length} are listed.`;
  return [{ code: 'reservations_truncated', detail }];
}
