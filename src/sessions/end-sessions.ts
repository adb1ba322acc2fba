import { groupBy } from '../common/collections.js';
import { release } from '../files/releasing/releasing.rules.js';
import { RESERVATIONS_AT_ONCE } from '../files/reservations/reservations.js';
import { reservationsProjection } from '../files/reservations/reservations.projection.js';
import { listReservationsOf } from '../files/reservations/reservations.queries.js';
import { refuseWaiters } from '../files/waiting/waiters.queries.js';
import { recordNotice } from '../mail/sending.js';
import { together } from '../store/together.js';
import type { Transaction } from '../store/transaction.js';
import { LooseEnds } from './loose-ends.js';
import { type EndCause, lossNotice } from './sessions.rules.js';

/**
 * Ends the sessions of agents that have not asked for it. `subjects` has the notice's subject for
 * each of the candidates that is to end. Returns those that are left for another transaction,
 * because this one has ended as many reservations as it should.
 */
export async function endSessions(
  tx: Transaction,
  candidates: string[],
  cause: EndCause,
  subjects: Promise<Map<string, string>> | Map<string, string>,
  retirer?: string,
): Promise<string[]> {
  const [subjectOf, looseEnds, rows] = await together([
    subjects,
    LooseEnds.of(tx, candidates),
    listReservationsOf(tx.reading(reservationsProjection), tx.projectId, {
      agentNames: candidates,
      now: tx.now,
      limit: RESERVATIONS_AT_ONCE + 1,
    }),
  ]);
  const held = groupBy(rows.slice(0, RESERVATIONS_AT_ONCE), ({ agent_name }) => agent_name);
  const firstLeft = rows[RESERVATIONS_AT_ONCE]?.agent_name;
  const left = new Set(firstLeft ? candidates.slice(candidates.indexOf(firstLeft)) : []);

  const ending = candidates.filter((name) => subjectOf.has(name));
  for (const name of ending) {
    const reservations = held.get(name) ?? [];
    tx.record(release(reservations, null, 'session_ended'));
    const tasks = left.has(name) ? [] : looseEnds.end(name, cause, retirer);
    const paths = reservations.map(({ path }) => path);
    if (paths.length + tasks.length > 0)
      recordNotice(tx, lossNotice(name, subjectOf.get(name)!, paths, tasks));
  }
  tx.effect(refuseWaiters(tx.projectId, { agents: ending }, { cause: 'session_ended' }));
  return ending.filter((name) => left.has(name));
}
