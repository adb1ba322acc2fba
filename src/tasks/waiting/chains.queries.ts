// Follows tasks through those that they wait for, or that wait for them.
import { namesIn, retiredIn } from '../../agents/agents.queries.js';
import { computed, select, sql, textsOf, type Fragment, type Queryable } from '../../store/sql.js';
import { REAL_TABLES, tableOf } from '../../store/tables.js';
import type { Task, TaskState } from '../tasks.answers.js';
import { TaskRecord } from '../tasks.entities.js';
import { taskById, TITLE } from '../tasks.queries.js';
import type { StuckTask, TaskTitle } from '../tasks.rules.js';
import { awaitedBy, idsAfter, tasksBefore } from './blocking.queries.js';

const task = tableOf(TaskRecord, 'task');

export interface Link extends Pick<Task, 'id' | 'state' | 'agent_name'> {
  /** The open task that waits for it. */
  awaited_by: number;
}

/** Defines `chain`: these tasks, and all that the open ones wait for, at once or through others. */
const chainOf = (projectId: number, ids: number[]): Fragment => sql`
  WITH RECURSIVE chain (id, awaited_by) AS (
    SELECT ${textsOf(ids.map(String))}::bigint, 0::bigint
    UNION SELECT awaited.id, chain.id
    FROM chain, ${taskById(projectId, sql`chain.id`)}, LATERAL (${awaitedBy(REAL_TABLES, projectId, task)}) awaited (id)
    WHERE ${task.state} = 'open' AND ${task.is_blocked})`;

/** All that these wait for, at once or through others. */
export function findLinks(db: Queryable, projectId: number, ids: number[]): Promise<Link[]> {
  return db.rows(sql`
    ${chainOf(projectId, ids)}
    SELECT ${select(task.id, task.state, task.agent_name)}, ${computed<Pick<Link, 'awaited_by'>>`awaited_by`}
    FROM chain, ${taskById(projectId, sql`chain.id`)} WHERE awaited_by > 0 ORDER BY ${task.id}`);
}

/** A task that one of these waits for, or one of themselves, that will not be done: it failed, was cancelled, or is for an agent that has ended. */
export async function findStuck(
  db: Queryable,
  projectId: number,
  ids: number[],
): Promise<StuckTask | undefined> {
  const [stuck] = await db.rows(sql`
    ${chainOf(projectId, ids)}
    SELECT ${select(task.id, task.state, task.agent_name, task.to)} FROM chain, ${taskById(projectId, sql`chain.id`)}
    WHERE CASE ${task.state} WHEN 'open' THEN ${task.to} = ANY(${namesIn(projectId, 'ended')} || ${retiredIn(projectId)})
          ELSE awaited_by > 0 AND ${task.state} IN ('failed', 'cancelled') END
    ORDER BY ${task.state} = 'open', ${task.id} LIMIT 1`);
  return stuck;
}

/** The open tasks that cannot start once this one is lost. A review that is cancelled holds back only what names it. */
export function findLaterTasks(
  db: Queryable,
  projectId: number,
  id: number,
  state: TaskState,
): Promise<TaskTitle[]> {
  const lost = tableOf(TaskRecord, 'lost');
  const isNamed = sql`(${task.after} @> to_jsonb(${lost.id}) OR ${task.reviews} = ${lost.id})`;
  const isHeld = sql`${lost.id} IN (${awaitedBy(REAL_TABLES, projectId, task)}) AND (${lost.id} <> ${id} OR ${state} = 'failed')`;
  return db.rows(sql`
    WITH RECURSIVE later (id) AS (
      SELECT ${id}::bigint
      UNION SELECT ${task.id} FROM later,
        LATERAL (SELECT * FROM ${lost} WHERE ${lost.project_id} = ${projectId} AND ${lost.id} = later.id LIMIT 1) lost,
        LATERAL (${idsAfter(REAL_TABLES, projectId, lost)}) next (id), ${taskById(projectId, sql`next.id`)}
      WHERE ${task.state} = 'open' AND (${isNamed} OR ${isHeld})
    )
    SELECT ${TITLE} FROM later, ${taskById(projectId, sql`later.id`)} WHERE later.id <> ${id} ORDER BY ${task.id}`);
}

/** These tasks, the reviews of those that are `reviewed`, and all that they come after, in whatever state. */
export function findAncestry(
  db: Queryable,
  projectId: number,
  ids: number[],
  reviewed: number[],
): Promise<Pick<Task, 'id' | 'after' | 'reviews'>[]> {
  return db.rows(sql`
    WITH RECURSIVE ancestry (id) AS (
      SELECT ${textsOf(ids.map(String))}::bigint
      UNION SELECT ${task.id} FROM ${task} WHERE ${task.project_id} = ${projectId} AND ${task.reviews} = ANY(${reviewed}::bigint[])
      UNION SELECT before.id FROM ancestry, ${taskById(projectId, sql`ancestry.id`)}, LATERAL (${tasksBefore(REAL_TABLES, projectId, task)}) before)
    SELECT ${select(task.id, task.after, task.reviews)} FROM ancestry, ${taskById(projectId, sql`ancestry.id`)}`);
}
