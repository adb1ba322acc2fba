import { listAgents } from '../agents/agents.queries.js';
import type { Sql } from '../store/sql.js';
import { abridge, holdersIn, type Clash } from './conflicts.rules.js';
import type { CheckAnswer } from './files.answers.js';

/** Adds when each holder was last seen, which tells a refused agent whether to wait or to force. */
export async function describeClashes(
  sql: Sql,
  projectId: number,
  clashes: Clash[],
): Promise<CheckAnswer> {
  const holders =
    clashes.length > 0 ? await listAgents(sql, projectId, { names: holdersIn(clashes) }) : [];
  const lastSeen = new Map(
    holders.map(({ agent_name, last_active_at }) => [agent_name, last_active_at]),
  );
  return abridge(
    clashes.map((clash) => ({
      ...clash,
      holder_last_active_at: lastSeen.get(clash.reservation.agent_name) ?? null,
    })),
  );
}
