import { nameKey } from '../core/text.js';
import { and, andIn, computed, literal, select, sql } from '../store/sql.js';
import type { Fragment, Queryable } from '../store/sql.js';
import { selectAll, tableOf } from '../store/tables.js';
import type { Agent } from './agents.answers.js';
import { AgentRecord, AgentSession, PresenceRecord } from './agents.entities.js';

/** Covers the delay with which another instance writes presence. */
const PRESENCE_GRACE_SECONDS = 1.5;

const agent = tableOf(AgentRecord, 'agent');
const seen = tableOf(PresenceRecord, 'seen');

const WITH_PRESENCE = sql`
  ${agent} LEFT JOIN ${seen} ON ${seen.project_id} = ${agent.project_id} AND ${seen.agent_key} = ${agent.key}`;
const LAST_ACTIVE = sql`greatest(${seen.seen_at}, ${agent.acted_at})`;
const STATUS = sql`
  CASE WHEN ${agent.state} <> 'started' THEN ${agent.state}
       WHEN ${LAST_ACTIVE} > statement_timestamp() - interval '10 minutes' THEN 'active'
       ELSE 'idle' END`;

export function isAgentOf(projectId: number, name: Fragment): Fragment {
  return sql`EXISTS (SELECT FROM ${agent} WHERE ${agent.project_id} = ${projectId} AND ${agent.name} = ${name})`;
}

export async function findAgentRecord(
  db: Queryable,
  projectId: number,
  name: string,
): Promise<AgentRecord | undefined> {
  const [found] = await db.rows(sql`
    SELECT ${selectAll(agent)} FROM ${agent}
    WHERE ${agent.project_id} = ${projectId} AND ${agent.key} = ${nameKey(name)}`);
  return found;
}

export function listRoster(
  db: Queryable,
  projectId: number,
): Promise<Pick<AgentRecord, 'name' | 'state'>[]> {
  return db.rows(sql`
    SELECT ${select(agent.name, agent.state)} FROM ${agent}
    WHERE ${agent.project_id} = ${projectId} ORDER BY ${agent.key}`);
}

const session = tableOf(AgentSession);

export async function findAgentOfSession(
  db: Queryable,
  projectId: number,
  sessionId: string,
): Promise<string | undefined> {
  const [found] = await db.rows(sql`
    SELECT ${select(session.agent_name)} FROM ${session}
    WHERE ${session.project_id} = ${projectId} AND ${session.session_id} = ${sessionId}`);
  return found?.agent_name;
}

export interface AgentFilter {
  names?: string[];
  statuses?: Agent['status'][];
}

/** Most recently active first. */
export function listAgents(
  db: Queryable,
  projectId: number,
  { names, statuses }: AgentFilter,
): Promise<Agent[]> {
  return db.rows(sql`
    SELECT ${select(agent.name.as('agent_name'), agent.program, agent.model, agent.task_description)},
           ${computed<Pick<Agent, 'status'>>`${STATUS} AS status`}, ${select(agent.started_at)},
           ${computed<Pick<Agent, 'last_active_at'>>`${LAST_ACTIVE} AS last_active_at`}
    FROM ${WITH_PRESENCE}
    WHERE ${agent.project_id} = ${projectId}
      ${andIn(agent.key, names?.map(nameKey))} ${andIn(STATUS, statuses)}
    ORDER BY last_active_at DESC NULLS LAST, ${agent.key}`);
}

/** Agents that have been silent for their idle time-out, in one project or in all. */
export function findSilentAgents(
  db: Queryable,
  projectId?: number,
): Promise<Pick<AgentRecord, 'project_id' | 'name' | 'idle_timeout_seconds'>[]> {
  const seconds = sql`(${agent.idle_timeout_seconds} + ${literal(PRESENCE_GRACE_SECONDS)})`;
  return db.rows(sql`
    SELECT ${select(agent.project_id, agent.name, agent.idle_timeout_seconds)} FROM ${WITH_PRESENCE}
    WHERE ${agent.state} = 'started' AND ${agent.idle_timeout_seconds} IS NOT NULL
      ${and(agent.project_id, '=', projectId)}
      AND ${LAST_ACTIVE} < statement_timestamp() - ${seconds} * interval '1 second'`);
}

export interface Sighting {
  project_id: number;
  agent_key: string;
  milliseconds_ago: number;
}

const presence = tableOf(PresenceRecord);

export async function savePresence(db: Queryable, sightings: Sighting[]): Promise<void> {
  const key = sql`${presence.project_id}, ${presence.agent_key}`;
  // Rows are taken in one order, so that two instances cannot deadlock.
  await db.rows(sql`
    INSERT INTO ${presence} AS stored (${key}, ${presence.seen_at})
    SELECT sighting.project_id, sighting.agent_key, statement_timestamp() - milliseconds_ago * interval '1 millisecond'
    FROM json_to_recordset(${JSON.stringify(sightings)})
      AS sighting (project_id integer, agent_key text, milliseconds_ago float8)
    WHERE EXISTS (SELECT FROM ${agent} WHERE ${agent.project_id} = sighting.project_id AND ${agent.key} = sighting.agent_key)
    ORDER BY 1, 2
    ON CONFLICT (${key}) DO UPDATE
    SET ${presence.seen_at} = greatest(stored.${presence.seen_at}, excluded.${presence.seen_at})`);
}
