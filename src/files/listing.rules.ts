import { LIMITS } from '../core/limits.js';
import type { Warning } from '../core/shapes.js';
import type { Reservation } from './files.answers.js';

/** The holds that a call has changed, as far as its answer has room to list them. */
export interface Listing {
  holds: Reservation[];
  count: number;
  bytes: number;
}

export const NOTHING_LISTED: Listing = { holds: [], count: 0, bytes: 0 };

export function extendListing(listing: Listing, more: Reservation[]): Listing {
  let { bytes } = listing;
  const fitting = more.filter(
    (hold) => (bytes += Buffer.byteLength(JSON.stringify(hold))) <= LIMITS.listedHoldBytes,
  );
  return { holds: listing.holds.concat(fitting), count: listing.count + more.length, bytes };
}

export function warningsOf({ holds, count }: Listing): Warning[] {
  if (holds.length === count) return [];
  const detail = `All ${count} holds were dealt with, but only the oldest ${holds.length} are listed.`;
  return [{ code: 'reservations_truncated', detail }];
}
