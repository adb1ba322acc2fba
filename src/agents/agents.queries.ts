import { nameKey } from '../common/text.js';
import type { Instant } from '../common/time.js';
import { SERVICE_NAME } from '../protocol/service-name.js';
import {
  and,
  andIn,
  anyOf,
  computed,
  empty,
  literal,
  select,
  sql,
  type Fragment,
  type Queryable,
} from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import { activityOf } from './activity.queries.js';
import type { Activity, Agent } from './agents.answers.js';
import { AgentRecord, AgentSession, PresenceRecord } from './agents.entities.js';

/** Covers the delay with which another instance writes presence. */
const PRESENCE_GRACE_MS = 1500;

const agent = tableOf(AgentRecord, 'agent');
const seen = tableOf(PresenceRecord, 'seen');

const WITH_PRESENCE = sql`
  ${agent} LEFT JOIN ${seen} ON ${seen.project_id} = ${agent.project_id} AND ${seen.agent_key} = ${agent.key}`;
const LAST_ACTIVE = sql`greatest(${seen.seen_at}, ${agent.acted_at})`;
const STATUS = sql`
  CASE WHEN ${agent.state} <> 'started' THEN ${agent.state}
       WHEN ${LAST_ACTIVE} > statement_timestamp() - interval '10 minutes' THEN 'active'
       ELSE 'idle' END`;

/** Whether `agent` is the one that another table names. The collation is that of the index. */
export function isNamed(projectId: number, name: Fragment): Fragment {
  return sql`${agent.project_id} = ${projectId} AND ${agent.name} = ${name} COLLATE "C"`;
}

export function isAgentOf(projectId: number, name: Fragment): Fragment {
  return sql`EXISTS (SELECT FROM ${agent} WHERE ${isNamed(projectId, name)})`;
}

/** The names of the project's agents in this state, as an array. */
export const namesIn = (projectId: number, state: 'ended' | 'retired'): Fragment =>
  sql`ARRAY(SELECT ${agent.name} FROM ${agent} WHERE ${agent.project_id} = ${projectId} AND ${agent.state} = ${literal(state)})`;

/** Those of the agents that have ended or were retired. */
export async function findEnded(
  db: Queryable,
  projectId: number,
  names: string[],
): Promise<string[]> {
  const rows = await db.rows(sql`
    SELECT ${select(agent.name)} FROM ${agent} WHERE ${agent.project_id} = ${projectId}
      AND ${agent.key} = ${anyOf(names.map(nameKey))} AND ${agent.state} IN ('ended', 'retired') ORDER BY ${agent.key}`);
  return rows.map(({ name }) => name);
}

export const retiredIn = (projectId: number): Fragment => namesIn(projectId, 'retired');

export async function listRetired(db: Queryable, projectId: number): Promise<string[]> {
  const names = computed<{ names: string[] }>`${retiredIn(projectId)} AS names`;
  return (await db.rows(sql`SELECT ${names}`))[0]!.names;
}

export function lastActiveOf(projectId: number, name: Fragment): Fragment {
  return sql`(SELECT ${LAST_ACTIVE} FROM ${WITH_PRESENCE} WHERE ${isNamed(projectId, name)} LIMIT 1)`;
}

/** When an agent's session last ended: at the beginning of time if it never has. */
export function lastEndOf(projectId: number, name: Fragment): Fragment {
  return sql`coalesce((SELECT ${agent.ended_at} FROM ${agent} WHERE ${isNamed(projectId, name)} LIMIT 1), '-infinity')`;
}

/** An agent's name as stored, or the SQL that finds it. */
export type Spelling = string | Fragment;

export function spelledBy(projectId: number, key: Fragment): Fragment {
  return sql`(SELECT ${agent.name} FROM ${agent} WHERE ${agent.project_id} = ${projectId} AND ${agent.key} = ${key})`;
}

/** A name as first spelled, or NULL. A query that uses this need not wait for `spellingOf`. */
export function spelled(projectId: number, name: string): Fragment {
  const key = nameKey(name);
  return key === SERVICE_NAME ? literal(SERVICE_NAME) : spelledBy(projectId, sql`${key}`);
}

export async function findSpelling(
  db: Queryable,
  projectId: number,
  name: string,
): Promise<string | undefined> {
  const spelling = computed<{ name: string | null }>`${spelled(projectId, name)} AS name`;
  return (await db.rows(sql`SELECT ${spelling}`))[0]!.name ?? undefined;
}

export type Roster = Pick<AgentRecord, 'name' | 'state' | 'roles'>[];

export function listRoster(db: Queryable, projectId: number): Promise<Roster> {
  return db.rows(sql`
    SELECT ${select(agent.name, agent.state, agent.roles)} FROM ${agent}
    WHERE ${agent.project_id} = ${projectId} AND ${agent.state} <> 'retired' ORDER BY ${agent.key}`);
}

const session = tableOf(AgentSession, 'session');

export interface AgentFilter {
  name?: string;
  sessionId?: string;
  statuses?: readonly Agent['status'][];
  page?: { afterName?: string; limit?: number };
}

/** Most recently active first. That order changes with every call, so pages go by name. */
export async function listAgents(
  db: Queryable,
  projectId: number,
  { name, sessionId, statuses, page }: AgentFilter,
): Promise<Agent[]> {
  const ofSession =
    sessionId &&
    sql`(
      SELECT ${session.agent_name} FROM ${session}
      WHERE ${session.project_id} = ${projectId} AND ${session.session_id} = ${sessionId}) COLLATE "C"`;
  const doing = computed<{ activity: Activity | null }>`
    CASE WHEN ${agent.state} = 'started' THEN ${activityOf(agent.project_id, agent.name)} END AS activity`;
  const rows = await db.rows(sql`
    SELECT ${select(agent.name.as('agent_name'), agent.program, agent.model, agent.task_description)},
           ${select(agent.host, agent.checkout, agent.checkout_id, agent.branch, agent.roles)},
           ${computed<Pick<Agent, 'status'>>`${STATUS} AS status`}, ${doing}, ${select(agent.started_at)},
           ${computed<Pick<Agent, 'last_active_at'>>`${LAST_ACTIVE} AS last_active_at`}
    FROM ${WITH_PRESENCE}
    WHERE ${agent.project_id} = ${projectId}
      ${and(agent.key, '=', name && nameKey(name))} ${and(agent.name, '=', ofSession)} ${andIn(STATUS, statuses)}
      ${and(agent.key, '>', page?.afterName && nameKey(page.afterName))}
    ORDER BY ${page ? empty : sql`last_active_at DESC NULLS LAST,`} ${agent.key} LIMIT ${page?.limit ?? null}`);
  return rows.map(({ checkout_id, roles, activity, ...rest }) => ({
    ...rest,
    ...(checkout_id && { checkout_id }),
    ...(roles?.length && { roles }),
    ...(activity && { activity }),
  }));
}

export type TimedAgent = Pick<AgentRecord, 'name' | 'idle_timeout_seconds'> & {
  last_active_at: Instant;
  silent_ms: number;
};

const millisecondsSince = (time: Fragment): Fragment =>
  sql`(extract(epoch FROM statement_timestamp() - ${time}) * 1000)::float8`;

/** The running agents that have an idle time-out, those nearest to it first. */
export function listTimedAgents(db: Queryable, projectId: number): Promise<TimedAgent[]> {
  const silentMs = sql`${millisecondsSince(LAST_ACTIVE)} - ${literal(PRESENCE_GRACE_MS)}`;
  return db.rows(sql`
    SELECT ${select(agent.name, agent.idle_timeout_seconds)},
           ${computed<Pick<TimedAgent, 'last_active_at' | 'silent_ms'>>`${LAST_ACTIVE} AS last_active_at, ${silentMs} AS silent_ms`}
    FROM ${WITH_PRESENCE}
    WHERE ${agent.project_id} = ${projectId} AND ${agent.state} = 'started' AND ${agent.idle_timeout_seconds} IS NOT NULL
    ORDER BY ${agent.idle_timeout_seconds} * 1000 - (${silentMs}), ${agent.key} LIMIT 500`);
}

/** How many milliseconds ago any instance last heard any agent. */
export async function readTimeSinceLastCall(db: Queryable): Promise<number> {
  const ms = computed<{ ms: number | null }>`${millisecondsSince(sql`max(${LAST_ACTIVE})`)} AS ms`;
  return (await db.rows(sql`SELECT ${ms} FROM ${WITH_PRESENCE}`))[0]!.ms ?? 0;
}

export interface Sighting {
  project_id: number;
  agent_key: string;
  milliseconds_ago: number;
}

const presence = tableOf(PresenceRecord);

/** The sightings are asked for as the statement is sent, which may be after a wait for a connection. */
export async function savePresence(db: Queryable, sightings: () => Sighting[]): Promise<void> {
  const key = sql`${presence.project_id}, ${presence.agent_key}`;
  // Rows are taken in one order, so that two instances cannot deadlock.
  await db.rows(sql`
    INSERT INTO ${presence} AS stored (${key}, ${presence.seen_at})
    SELECT sighting.project_id, sighting.agent_key, statement_timestamp() - milliseconds_ago * interval '1 millisecond'
    FROM json_to_recordset(${{ toPostgres: () => JSON.stringify(sightings()) }})
      AS sighting (project_id integer, agent_key text, milliseconds_ago float8)
    WHERE EXISTS (SELECT FROM ${agent} WHERE ${agent.project_id} = sighting.project_id AND ${agent.key} = sighting.agent_key)
    ORDER BY 1, 2
    ON CONFLICT (${key}) DO UPDATE
    SET ${presence.seen_at} = greatest(stored.${presence.seen_at}, excluded.${presence.seen_at})`);
}
