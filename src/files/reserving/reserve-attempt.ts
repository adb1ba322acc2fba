import { actAs } from '../../agents/roster.js';
import { unreadCount } from '../../mail/sending.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import { conflictProblem } from '../conflicts/conflicts.rules.js';
import type { ReserveAnswer } from '../files.answers.js';
import type { WriteTry } from '../waiting/waiting-writes.js';
import { retryDelay } from '../waiting/who-gets-paths.rules.js';
import type { ReserveRequest } from './reserving.rules.js';
import { InLine, Taking } from './taking.js';

/** One try at a reserve. */
export async function tryReserve(
  tx: Transaction,
  given: ReserveRequest,
  { waiterId, mayWait }: Pick<WriteTry, 'waiterId' | 'mayWait'>,
): Promise<ReserveAnswer | InLine> {
  const agent_name = await actAs(tx, given.agent_name);
  const [taking, unread] = await together([
    Taking.of(tx, given.patterns, waiterId),
    unreadCount(tx, agent_name),
  ]);
  const { place, around } = taking;
  const request = { ...given, agent_name, ...(place && { reason: place.reason ?? undefined }) };
  taking.requireAffordable(request);
  const conflicts = await taking.conflictsOf(request);
  await taking.requireNotRefused(conflicts);

  if (await taking.isTurnOf(request, conflicts)) {
    const reservations = await taking.take(request);
    // What was overdue may have been its own, and brought a notice.
    return {
      reservations,
      ...(await taking.othersIn(request)),
      unread: around.overdue.length > 0 ? await unreadCount(tx, agent_name) : unread,
    };
  }
  if (mayWait) return taking.wait(request, conflicts);
  // It only lets an older waiter go first, and then gets the files or the refusal.
  if (conflicts.length === 0) return new InLine(retryDelay(conflicts, tx.now), waiterId);
  const described = await taking.describe(conflicts);
  if (!request.queue) throw conflictProblem(described);
  const ahead = await taking.queue(request, conflicts);
  return { reservations: [], unread, queued: true, conflicts: described.conflicts, ahead };
}
