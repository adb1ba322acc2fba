import { entry } from '../common/collections.js';
import { nameKey } from '../common/text.js';
import type { Logged } from '../core/events.js';
import type { Projection } from '../store/projection.js';
import { sql, type Statement } from '../store/sql.js';
import { insertRows, REPLACE, type Merge, type Table } from '../store/tables.js';
import { AgentRecord, AgentSession } from './agents.entities.js';
import { AGENT_EVENTS, checkoutIdIn, detailsOf, type AgentEvent } from './agents.events.js';

type Patch = Partial<AgentRecord>;

/** In a row that events have patched, null means "as before". */
const UNCHANGED = {
  state: null,
  has_started: null,
  program: null,
  model: null,
  task_description: null,
  host: null,
  checkout: null,
  checkout_id: null,
  branch: null,
  roles: null,
  session_id: null,
  idle_timeout_seconds: null,
  started_at: null,
  ended_at: null,
  acted_at: null,
} satisfies Patch;

const IF_GIVEN: Merge = (stored, given) => sql`coalesce(${given}, ${stored})`;

const MERGES: Partial<Record<keyof AgentRecord, Merge>> = {
  ...Object.fromEntries(Object.keys(UNCHANGED).map((column) => [column, IF_GIVEN])),
  started_at: (stored, given) => IF_GIVEN(given, stored),
};

function patchFor(event: Logged<AgentEvent>, startedAt: Patch['started_at']): Patch {
  const running: Patch = {
    state: 'started',
    started_at: startedAt ?? event.at,
    acted_at: event.at,
  };
  switch (event.type) {
    case 'session.started': {
      const details = detailsOf({ ...event.data, checkout_id: checkoutIdIn(event.data) });
      return { ...running, has_started: true, ...details };
    }
    case 'agent.activated':
      return running;
    case 'agent.task_changed':
      return { task_description: event.data.task_description };
    case 'agent.expected':
      return { state: 'expected' };
    case 'agent.retired':
      return { state: 'retired' };
    case 'session.ended':
      return { state: 'ended', ended_at: event.at };
  }
}

/** 0 is stored as null, which a patch cannot say. */
function clearIdleTimeouts(
  agent: Table<AgentRecord>,
  projectId: number,
  rows: AgentRecord[],
): Statement[] {
  const keys = rows.filter((row) => row.idle_timeout_seconds === 0).map(({ key }) => key);
  if (keys.length === 0) return [];
  return [
    sql`
      UPDATE ${agent} SET ${agent.idle_timeout_seconds} = NULL
      WHERE ${agent.project_id} = ${projectId} AND ${agent.key} = ANY(${keys})`,
  ];
}

export const agentsProjection: Projection<AgentEvent> = {
  name: 'agents',
  revision: 1,
  tables: [AgentRecord, AgentSession],
  handles: AGENT_EVENTS,
  apply(schema, project_id, events) {
    const agents = new Map<string, AgentRecord>();
    const sessions = new Map<string, AgentSession>();
    for (const event of events) {
      const { agent_name } = event.data;
      const key = nameKey(agent_name);
      const agent = entry(agents, key, (): AgentRecord => ({
        ...UNCHANGED,
        project_id,
        key,
        name: agent_name,
      }));
      Object.assign(agent, patchFor(event, agent.started_at));
      const session_id = event.type === 'session.started' && event.data.session_id;
      if (session_id) sessions.set(session_id, { project_id, session_id, agent_name });
    }
    const [table, rows] = [schema.table(AgentRecord), [...agents.values()]];
    return [
      ...insertRows(table, rows, MERGES),
      ...clearIdleTimeouts(table, project_id, rows),
      ...insertRows(schema.table(AgentSession), [...sessions.values()], { agent_name: REPLACE }),
    ];
  },
};
