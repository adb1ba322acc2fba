import { withWarnings } from '../../core/shapes.js';
import type { ProjectCall } from '../../store/call.js';
import type { Transaction } from '../../store/transaction.js';
import type { Writer } from '../../store/writer.js';
import type { Reservation } from '../files.answers.js';
import { extendListing, NOTHING_LISTED, warningsOf, type Listing } from './listing.rules.js';

export interface ReservationsStep<Answer> {
  /** The reservations that it changed, by rising id. */
  reservations: Reservation[];
  has_more: boolean;
  /** Where the next step begins, if this one passed over some. */
  lastId?: number;
  answer(listed: Reservation[]): Answer;
}

class Progress {
  constructor(
    readonly listing: Listing,
    readonly afterId: number,
  ) {}
}

/**
 * Runs a call on an agent's reservations a page at a time, each in a transaction of its own, so that
 * others get their turns and memory stays level. Nearly every call is one step.
 */
export async function inSteps<Answer extends object>(
  writer: Writer,
  call: ProjectCall,
  step: (tx: Transaction, afterId: number) => Promise<ReservationsStep<Answer>>,
): Promise<Answer> {
  let outcome: Answer | Progress = new Progress(NOTHING_LISTED, 0);
  while (outcome instanceof Progress) {
    const before: Progress = outcome;
    outcome = await writer.write<Answer | Progress>(
      call,
      async (tx) => {
        const taken = await step(tx, before.afterId);
        const listing = extendListing(before.listing, taken.reservations);
        return taken.has_more
          ? new Progress(listing, taken.lastId ?? taken.reservations.at(-1)!.id)
          : withWarnings(taken.answer(listing.reservations), warningsOf(listing));
      },
      { isFinal: (result) => !(result instanceof Progress) },
    );
  }
  return outcome;
}
