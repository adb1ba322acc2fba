import { activityOf } from '../../agents/activity.queries.js';
import { ActivityRecord, AgentRecord } from '../../agents/agents.entities.js';
import { lastActiveOf } from '../../agents/agents.queries.js';
import { computed, select, sql, type Queryable, type Statement } from '../../store/sql.js';
import { insertRows, REPLACE, tableOf } from '../../store/tables.js';
import { TaskOffer, TaskRecord } from '../tasks.entities.js';
import { inState } from '../tasks.queries.js';
import type { Offer, Worker } from './offers.rules.js';

const task = tableOf(TaskRecord, 'task');
const agent = tableOf(AgentRecord, 'running');
const doing = tableOf(ActivityRecord, 'doing');
const offer = tableOf(TaskOffer);

/** The audiences, other than everyone, that have a task which may be ready. It matches the index tasks_addressed. */
export async function listAddressed(db: Queryable, projectId: number): Promise<string[]> {
  const rows = await db.rows(sql`
    SELECT DISTINCT ${select(task.audience)} FROM ${task}
    WHERE ${task.project_id} / 1 = ${projectId} AND ${task.state} = 'open' AND NOT ${task.is_blocked} AND ${task.audience} <> ''`);
  return rows.map(({ audience }) => audience);
}

/** The running agents, most recently active first. */
export function listWorkers(db: Queryable, projectId: number): Promise<Worker[]> {
  const state = computed<Pick<Worker, 'activity' | 'activity_until' | 'has_claim'>>`
    (SELECT ${doing.until} FROM ${doing} WHERE ${doing.project_id} = ${projectId}
      AND ${doing.agent_name} = ${agent.name} COLLATE "C") AS activity_until,
    ${activityOf(agent.project_id, agent.name)} AS activity,
    ${agent.name} IN (SELECT ${task.agent_name} FROM ${task} WHERE ${inState(projectId, 'claimed')}) AS has_claim`;
  return db.rows(sql`
    SELECT ${select(agent.name, agent.roles)}, ${state} FROM ${agent}
    WHERE ${agent.project_id} = ${projectId} AND ${agent.state} = 'started'
    ORDER BY ${lastActiveOf(projectId, agent.name)} DESC, ${agent.key}`);
}

export function listOffers(db: Queryable, projectId: number): Promise<Offer[]> {
  return db.rows(sql`
    SELECT ${select(offer.task_id, offer.agent_name, offer.kind, offer.offered_at)} FROM ${offer}
    WHERE ${offer.project_id} = ${projectId}`);
}

export function saveOffers(project_id: number, offers: Offer[]): Statement[] {
  const rows = offers.map((each) => ({ ...each, project_id }));
  return insertRows(offer, rows, { kind: REPLACE, offered_at: REPLACE });
}

export const forgetOffers = (projectId: number): Statement =>
  sql`DELETE FROM ${offer} WHERE ${offer.project_id} = ${projectId}`;
