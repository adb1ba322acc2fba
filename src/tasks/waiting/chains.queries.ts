// Follows tasks through those that they wait for, or that wait for them.
import { namesIn, retiredIn } from '../../agents/agents.queries.js';
import { computed, select, sql, textsOf, type Fragment, type Queryable } from '../../store/sql.js';
import { REAL_TABLES, tableOf } from '../../store/tables.js';
import type { Task } from '../tasks.answers.js';
import { TaskRecord } from '../tasks.entities.js';
import { taskById, TITLE } from '../tasks.queries.js';
import type { StuckTask, TaskTitle } from '../tasks.rules.js';
import { awaitedBy, idsAfter, idsBefore } from './blocking.queries.js';

const task = tableOf(TaskRecord, 'task');

const laterThan = (projectId: number, id: Fragment): Fragment =>
  sql`LATERAL (${idsAfter(REAL_TABLES, projectId, id)}) next (id)`;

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

/** The open tasks that cannot start without this one. `heldBack` is the task whose later ones it holds back as a review. */
export function findLaterTasks(
  db: Queryable,
  projectId: number,
  id: number,
  heldBack: number | null,
): Promise<TaskTitle[]> {
  return db.rows(sql`
    WITH RECURSIVE later (id) AS (
      SELECT ${id}::bigint
      UNION SELECT ${task.id} FROM ${laterThan(projectId, sql`${heldBack}::bigint`)}, ${taskById(projectId, sql`next.id`)}
        WHERE ${task.state} = 'open' AND ${task.reviews} IS NULL
      UNION SELECT ${task.id} FROM later, ${laterThan(projectId, sql`later.id`)}, ${taskById(projectId, sql`next.id`)}
        WHERE ${task.state} = 'open'
    )
    SELECT ${TITLE} FROM later, ${taskById(projectId, sql`later.id`)} WHERE later.id <> ${id} ORDER BY ${task.id}`);
}

/** These tasks and all that they come after, in whatever state. */
export function findAncestry(
  db: Queryable,
  projectId: number,
  ids: number[],
): Promise<Pick<Task, 'id' | 'after' | 'reviews'>[]> {
  return db.rows(sql`
    WITH RECURSIVE ancestry (id) AS (
      SELECT ${textsOf(ids.map(String))}::bigint
      UNION SELECT before.* FROM ancestry, ${taskById(projectId, sql`ancestry.id`)}, LATERAL (${idsBefore(task)}) before)
    SELECT ${select(task.id, task.after, task.reviews)} FROM ancestry, ${taskById(projectId, sql`ancestry.id`)}`);
}
