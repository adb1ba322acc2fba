import { nameKey } from '../common/text.js';
import { defineLookup, inOrderOf } from '../store/lookups.js';
import { anyOf, select, sql } from '../store/sql.js';
import { selectAll, tableOf } from '../store/tables.js';
import { AgentRecord, AgentSession } from './agents.entities.js';
import type { AgentEvent } from './agents.events.js';
import { agentsProjection } from './agents.projection.js';
import { isNamed, listRoster } from './agents.queries.js';

const agent = tableOf(AgentRecord, 'agent');
const session = tableOf(AgentSession, 'session');

export const agentNamed = defineLookup(
  {
    projection: agentsProjection,
    keyChangedBy: (event) => nameKey((event as AgentEvent).data.agent_name),
    async load(db, keys, projectId) {
      const rows = await db.rows(sql`
        SELECT ${selectAll(agent)} FROM ${agent}
        WHERE ${agent.project_id} = ${projectId} AND ${agent.key} = ${anyOf(keys)}`);
      return inOrderOf(keys, rows, ({ key }) => key);
    },
  },
  nameKey,
);

/** The agent that last started with a coding tool's session id. */
export const agentOfSession = defineLookup({
  projection: agentsProjection,
  async load(db, ids, projectId) {
    const rows = await db.rows(sql`
      SELECT ${selectAll(agent)}, ${select(session.session_id.as('found_by'))}
      FROM ${session} JOIN ${agent} ON ${isNamed(projectId, session.agent_name)}
      WHERE ${session.project_id} = ${projectId} AND ${session.session_id} = ${anyOf(ids)}`);
    return inOrderOf(ids, rows, ({ found_by }) => found_by);
  },
});

/** The name, state and roles of every agent that is not retired. */
export const ROSTER = defineLookup({
  projection: agentsProjection,
  load: async (db, _keys, projectId) => [await listRoster(db, projectId)],
})('all');
