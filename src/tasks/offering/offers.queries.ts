import { activityOf } from '../../agents/activity.queries.js';
import { ActivityRecord, AgentRecord } from '../../agents/agents.entities.js';
import { lastActiveOf } from '../../agents/agents.queries.js';
import {
  computed,
  replanned,
  select,
  sql,
  type Queryable,
  type Statement,
} from '../../store/sql.js';
import { ProjectHead } from '../../store/store.entities.js';
import { insertRows, REPLACE, tableOf } from '../../store/tables.js';
import { TaskOffer, TaskRecord } from '../tasks.entities.js';
import { inState } from '../tasks.queries.js';
import type { Offer, Worker } from './offers.rules.js';

const task = tableOf(TaskRecord, 'task');
const agent = tableOf(AgentRecord, 'running');
const doing = tableOf(ActivityRecord, 'doing');
const head = tableOf(ProjectHead, 'head');
const offer = tableOf(TaskOffer);

/** Matches the predicate of the index tasks_addressed. */
const ADDRESSED = sql`${task} WHERE ${task.state} = 'open' AND NOT ${task.is_blocked} AND ${task.audience} <> ''`;

export interface ProjectWithWork {
  project_id: number;
  /** Those that have a task which may be ready. */
  audiences: string[];
  /** It changes with the log, and with what the agents are doing. */
  version: string;
}

export function findProjectsWithWork(db: Queryable): Promise<ProjectWithWork[]> {
  const project = computed<ProjectWithWork>`
    found.project_id, audiences, concat(${head.last_seq}, (
      SELECT md5(string_agg(${doing.agent_name} || ' ' || ${doing.activity}, ' ' ORDER BY ${doing.agent_name})) FROM ${doing}
      WHERE ${doing.project_id} = found.project_id AND ${doing.until} > statement_timestamp())) AS version`;
  return db.rows(
    replanned(sql`
      SELECT ${project} FROM (
        SELECT ${task.project_id} / 1, array_agg(DISTINCT ${task.audience}) FROM ${ADDRESSED} GROUP BY 1
      ) found (project_id, audiences) JOIN ${head} ON ${head.id} = found.project_id`),
  );
}

/** The running agents, most recently active first. */
export function listWorkers(db: Queryable, projectId: number): Promise<Worker[]> {
  const state = computed<Pick<Worker, 'activity' | 'has_claim'>>`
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
