import { definedOf, entry } from '../core/collections.js';
import type { Logged } from '../core/events.js';
import { nameKey } from '../core/text.js';
import type { Projection } from '../store/projection.js';
import { insertRows, type Statement } from '../store/sql.js';
import type { AgentRecord } from './agents.entities.js';
import { AGENT_EVENTS, type AgentEvent } from './agents.events.js';

type Patch = Partial<AgentRecord>;

const PATCHED = [
  'state',
  'has_started',
  'program',
  'model',
  'task_description',
  'session_id',
  'idle_timeout_seconds',
  'acted_at',
];

const KEEP_WHAT_IS_LEFT_OUT = `
  ON CONFLICT (project_id, key) DO UPDATE
  SET started_at = coalesce(stored.started_at, excluded.started_at),
      ${PATCHED.map((column) => `${column} = coalesce(excluded.${column}, stored.${column})`).join(', ')}`;

function patchFor(event: Logged<AgentEvent>, startedAt: Patch['started_at']): Patch {
  const running: Patch = {
    state: 'started',
    started_at: startedAt ?? event.at,
    acted_at: event.at,
  };
  switch (event.type) {
    case 'session.started': {
      const { program, model, task_description, session_id, idle_timeout_seconds } = event.data;
      return {
        ...running,
        has_started: true,
        ...definedOf({ program, model, task_description, session_id, idle_timeout_seconds }),
      };
    }
    case 'agent.activated':
      return running;
    case 'agent.task_changed':
      return { task_description: event.data.task_description };
    case 'agent.expected':
      return { state: 'expected' };
    case 'session.ended':
      return { state: 'ended' };
  }
}

/** 0 is stored as none, which a patch cannot say: there, none means "as before". */
function clearIdleTimeouts(projectId: number, patches: Patch[]): Statement[] {
  const keys = patches.filter((patch) => patch.idle_timeout_seconds === 0).map(({ key }) => key);
  const text =
    'UPDATE agent_mail.agents SET idle_timeout_seconds = NULL WHERE project_id = $1 AND key = ANY($2)';
  return keys.length > 0 ? [{ text, values: [projectId, keys] }] : [];
}

export const agentsProjection: Projection<AgentEvent> = {
  name: 'agents',
  tables: ['agents', 'agent_sessions'],
  handles: AGENT_EVENTS,
  apply(project_id, events) {
    const patches = new Map<string, Patch>();
    const sessions = new Map<string, object>();
    for (const event of events) {
      const { agent_name } = event.data;
      const key = nameKey(agent_name);
      const patch = entry(patches, key, (): Patch => ({ project_id, key, name: agent_name }));
      Object.assign(patch, patchFor(event, patch.started_at));
      const session_id = event.type === 'session.started' && event.data.session_id;
      if (session_id) sessions.set(session_id, { project_id, session_id, agent_name });
    }
    return [
      ...insertRows('agents', [...patches.values()], KEEP_WHAT_IS_LEFT_OUT),
      ...clearIdleTimeouts(project_id, [...patches.values()]),
      ...insertRows(
        'agent_sessions',
        [...sessions.values()],
        'ON CONFLICT (project_id, session_id) DO UPDATE SET agent_name = excluded.agent_name',
      ),
    ];
  },
};
