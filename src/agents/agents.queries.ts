import { nameKey } from '../core/text.js';
import { Parameters, type Sql } from '../store/sql.js';
import type { Agent } from './agents.answers.js';
import type { AgentRecord } from './agents.entities.js';

/** Covers the delay with which another instance writes presence. */
const PRESENCE_GRACE_SECONDS = 1.5;

const WITH_PRESENCE = `(
  SELECT agent.*, greatest(seen_at, acted_at) AS last_active_at
  FROM agent_mail.agents agent LEFT JOIN agent_mail.presence
    ON presence.project_id = agent.project_id AND presence.agent_key = agent.key
) agent`;

const STATUS = `
  CASE WHEN state <> 'started' THEN state
       WHEN last_active_at > statement_timestamp() - interval '10 minutes' THEN 'active'
       ELSE 'idle' END`;

export async function findAgentRecord(
  sql: Sql,
  projectId: number,
  name: string,
): Promise<AgentRecord | undefined> {
  const text = 'SELECT * FROM agent_mail.agents WHERE project_id = $1 AND key = $2';
  return (await sql.rows<AgentRecord>({ text, values: [projectId, nameKey(name)] }))[0];
}

export function listRoster(
  sql: Sql,
  projectId: number,
): Promise<Pick<AgentRecord, 'name' | 'state'>[]> {
  return sql.rows({
    text: 'SELECT name, state FROM agent_mail.agents WHERE project_id = $1 ORDER BY key',
    values: [projectId],
  });
}

export async function findAgentOfSession(
  sql: Sql,
  projectId: number,
  sessionId: string,
): Promise<string | undefined> {
  const text =
    'SELECT agent_name FROM agent_mail.agent_sessions WHERE project_id = $1 AND session_id = $2';
  return (await sql.rows<{ agent_name: string }>({ text, values: [projectId, sessionId] }))[0]
    ?.agent_name;
}

export interface AgentFilter {
  names?: string[];
  statuses?: Agent['status'][];
}

/** Most recently active first. */
export function listAgents(
  sql: Sql,
  projectId: number,
  { names, statuses }: AgentFilter,
): Promise<Agent[]> {
  const parameters = new Parameters();
  const text = `
    SELECT name AS agent_name, program, model, task_description, ${STATUS} AS status, started_at, last_active_at
    FROM ${WITH_PRESENCE}
    WHERE project_id = ${parameters.add(projectId)}
      ${parameters.andIn('key', names?.map(nameKey))} ${parameters.andIn(STATUS, statuses)}
    ORDER BY last_active_at DESC NULLS LAST, key`;
  return sql.rows({ text, values: parameters.values });
}

/** Agents that have been silent for their idle time-out, in one project or in all. */
export function findSilentAgents(
  sql: Sql,
  projectId?: number,
): Promise<{ project_id: number; name: string; idle_timeout_seconds: number }[]> {
  const parameters = new Parameters();
  const text = `
    SELECT project_id, name, idle_timeout_seconds FROM ${WITH_PRESENCE}
    WHERE state = 'started' AND idle_timeout_seconds IS NOT NULL ${parameters.and('project_id =', projectId)}
      AND last_active_at < statement_timestamp() - (idle_timeout_seconds + ${PRESENCE_GRACE_SECONDS}) * interval '1 second'`;
  return sql.rows({ text, values: parameters.values });
}

export interface Sighting {
  project_id: number;
  agent_key: string;
  milliseconds_ago: number;
}

export async function savePresence(sql: Sql, sightings: Sighting[]): Promise<void> {
  // Rows are taken in one order, so that two instances cannot deadlock.
  await sql.rows({
    text: `
      INSERT INTO agent_mail.presence AS stored
      SELECT project_id, agent_key, statement_timestamp() - milliseconds_ago * interval '1 millisecond'
      FROM json_to_recordset($1) AS seen (project_id integer, agent_key text, milliseconds_ago float8)
      WHERE EXISTS (SELECT FROM agent_mail.agents WHERE agents.project_id = seen.project_id AND key = agent_key)
      ORDER BY project_id, agent_key
      ON CONFLICT (project_id, agent_key) DO UPDATE SET seen_at = greatest(stored.seen_at, excluded.seen_at)`,
    values: [JSON.stringify(sightings)],
  });
}
