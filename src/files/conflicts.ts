import { listAgents } from '../agents/agents.queries.js';
import type { Sql } from '../store/sql.js';
import { abridge, holdersIn, type Clash } from './conflicts.rules.js';
import type { CheckAnswer } from './files.answers.js';
import { withReasons } from './holds.queries.js';

/** Adds when each holder was last seen, which tells a refused agent whether to wait or to force. */
export async function describeClashes(
  sql: Sql,
  projectId: number,
  clashes: Clash[],
): Promise<CheckAnswer> {
  const { conflicts, truncated } = abridge(clashes);
  const [holders, reservations] = await Promise.all([
    conflicts.length > 0 ? listAgents(sql, projectId, { names: holdersIn(conflicts) }) : [],
    withReasons(
      sql,
      projectId,
      conflicts.map(({ reservation }) => reservation),
    ),
  ]);
  const lastSeen = new Map(
    holders.map(({ agent_name, last_active_at }) => [agent_name, last_active_at]),
  );
  return {
    conflicts: conflicts.map((clash, index) => ({
      ...clash,
      reservation: reservations[index]!,
      holder_last_active_at: lastSeen.get(clash.reservation.agent_name) ?? null,
    })),
    ...(truncated && { truncated }),
  };
}
