import { listAgents } from '../../agents/agents.queries.js';
import type { Queryable } from '../../store/sql.js';
import { abridge, holdersIn, type FoundConflict } from './conflicts.rules.js';
import type { CheckAnswer } from '../files.answers.js';
import { withReasons } from '../reservations/nearby.queries.js';

/** Adds when each holder was last seen, which tells a refused agent whether to wait or to force. */
export async function describeConflicts(
  db: Queryable,
  projectId: number,
  found: FoundConflict[],
): Promise<CheckAnswer> {
  const { conflicts, truncated } = abridge(found);
  const [holders, reservations] = await Promise.all([
    conflicts.length > 0 ? listAgents(db, projectId, { names: holdersIn(conflicts) }) : [],
    withReasons(
      db,
      projectId,
      conflicts.map(({ reservation }) => reservation),
    ),
  ]);
  const lastSeen = new Map(
    holders.map(({ agent_name, last_active_at }) => [agent_name, last_active_at]),
  );
  return {
    conflicts: conflicts.map((conflict, index) => ({
      ...conflict,
      reservation: reservations[index]!,
      holder_last_active_at: lastSeen.get(conflict.reservation.agent_name) ?? null,
    })),
    ...(truncated && { truncated }),
  };
}
