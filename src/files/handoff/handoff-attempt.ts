import { actAs, requireAgent } from '../../agents/roster.js';
import { withWarnings } from '../../core/shapes.js';
import type { Letter } from '../../mail/letter.js';
import { recordMessage, spellThread } from '../../mail/sending.js';
import { fieldProblem, invalidField } from '../../protocol/problem.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import { isForCheckout } from '../conflicts/conflicts.rules.js';
import { describeConflicts } from '../conflicts/describe-conflicts.js';
import type { HandoffAnswer, Reservation } from '../files.answers.js';
import type { HandoffInput } from '../files.inputs.js';
import { type Pattern, patternOf } from '../patterns/pattern.js';
import {
  extendListing,
  type Listing,
  NOTHING_LISTED,
  warningsOf,
} from '../releasing/listing.rules.js';
import type { NearbyReservation } from '../reservations/nearby.queries.js';
import {
  logExpiry,
  logSomeExpiries,
  type OwnReservations,
  RESERVATIONS_AT_ONCE,
  reservationsNear,
  selectOwnReservations,
  wholeReservations,
} from '../reservations/reservations.js';
import { reservationsProjection } from '../reservations/reservations.projection.js';
import { listLivePaths, listSharedWith } from '../reservations/reservations.queries.js';
import { reservationsIn } from '../reserving/reserving.rules.js';
import {
  conflictsAfterHandoff,
  handoffBody,
  keptOverlap,
  notHolder,
  replacedReservations,
  transfer,
  withoutTurns,
} from './handoff.rules.js';

interface HandoffTry {
  input: HandoffInput;
  patterns?: Pattern[];
  letter: Letter;
  /** It goes ahead even if `letter` is not the right one. */
  isLastTry: boolean;
}

/** Nothing was handed off, because the message has to be this one. */
export interface Unprepared {
  body_md: string;
}

export const isDone = (outcome: HandoffAnswer | Unprepared): outcome is HandoffAnswer =>
  'message' in outcome;

const patternsOf = (reservations: NearbyReservation[]): Pattern[] => reservations.map(patternOf);

async function requireReceiver(tx: Transaction, to: string, giver: string): Promise<string> {
  const { name, state } = await requireAgent(tx, to, 'to', giver);
  if (name === giver)
    throw invalidField(
      'to',
      'to is yourself.',
      'Name the agent that takes over; to keep the reservations longer, renew them.',
    );
  if (state === 'started') return name;
  const why = state === 'expected' ? 'has not started' : 'has ended its session';
  throw fieldProblem(
    'unknown_agent',
    'to',
    `${name} ${why}, so it cannot take over.`,
    'Hand off once it is running, or release the reservations and send it mail.',
  );
}

type Page = [given: OwnReservations, shared: Reservation[]];

/** Moves reservations from one agent to another, and lists them as they are afterwards. */
class Mover {
  listing: Listing = NOTHING_LISTED;

  constructor(
    private readonly tx: Transaction,
    private readonly receiver: string,
    private readonly ttlSeconds: number,
  ) {}

  async moveSome(named: Reservation[]): Promise<void> {
    const { tx } = this;
    const { live, overdue } = await reservationsNear(tx, patternsOf(named));
    const given = withoutTurns(named, live);
    const conflicts = conflictsAfterHandoff(given, this.receiver, live);
    if (conflicts.length > 0)
      throw keptOverlap(
        await describeConflicts(tx.reading(reservationsProjection), tx.projectId, conflicts),
      );
    await logExpiry(tx, overdue);
    await this.move(given, live);
  }

  /** A page of the giver's reservations, and those of the receiver that they may replace. */
  readPage(giver: string, afterId: number): Promise<Page> {
    const { tx, receiver } = this;
    const page = { giver, receiver, afterId, limit: RESERVATIONS_AT_ONCE, now: tx.now };
    return together([
      selectOwnReservations(tx, giver, undefined, afterId),
      listSharedWith(tx.reading(reservationsProjection), tx.projectId, page),
    ]);
  }

  /** The giver keeps nothing to conflict with, so its paths, however many, need not be compared. */
  async moveAll(giver: string, first: Page): Promise<void> {
    for (let [{ reservations, has_more }, shared] = first; ;) {
      const edited = patternsOf(reservations.filter(isForCheckout));
      const beside = edited.length > 0 ? (await reservationsNear(this.tx, edited)).live : [];
      await this.move(withoutTurns(reservations, beside), shared);
      if (!has_more) return;
      await this.tx.flush();
      [{ reservations, has_more }, shared] = await this.readPage(giver, reservations.at(-1)!.id);
    }
  }

  private async move(given: Reservation[], nearby: NearbyReservation[]): Promise<void> {
    const { tx, receiver } = this;
    const replaced = await wholeReservations(tx, replacedReservations(given, receiver, nearby));
    const { merged, moved } = transfer(given, receiver, replaced, this.ttlSeconds, tx.now);
    tx.record([...merged, ...moved]);
    this.listing = extendListing(this.listing, reservationsIn(moved));
  }
}

/** One try at a handoff, with the project locked. However many reservations move, it is all or nothing. */
export async function handOff(
  tx: Transaction,
  { input, patterns, letter, isLastTry }: HandoffTry,
): Promise<HandoffAnswer | Unprepared> {
  const giver = await actAs(tx, input.agent_name);
  const receiver = await requireReceiver(tx, input.to, giver);
  const thread_id = await spellThread(tx, input.thread_id);
  const mover = new Mover(tx, receiver, input.ttl_seconds);
  const named = patterns && (await selectOwnReservations(tx, giver, patterns));
  const [given, firstPage, hasOverdue] = await together([
    named?.reservations ??
      listLivePaths(tx.reading(reservationsProjection), tx.projectId, tx.now, { agentName: giver }),
    !named && mover.readPage(giver, 0),
    !named && logSomeExpiries(tx),
  ]);
  if (given.length === 0 || named?.not_held.length) throw notHolder(named?.not_held ?? []);

  const body_md = handoffBody(
    input,
    given.map(({ path }) => path),
  );
  const prepared = letter.body_md === body_md ? letter : undefined;
  if (!prepared && !isLastTry) return { body_md };

  for (let hasMore = hasOverdue; hasMore; hasMore = await logSomeExpiries(tx)) await tx.flush();
  await (firstPage ? mover.moveAll(giver, firstPage) : mover.moveSome(named!.reservations));
  const message = recordMessage(tx, {
    ...(prepared ?? { subject: input.subject, body_md }),
    thread_id,
    sender_name: giver,
    to: [receiver],
    importance: 'normal',
    ack_required: true,
  });
  return withWarnings(
    { reservations: mover.listing.reservations, message },
    warningsOf(mover.listing),
  );
}
