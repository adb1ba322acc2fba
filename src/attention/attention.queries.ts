import { LIMITS } from '../protocol/limits.js';
import { computed, type Fragment, literal, type Queryable, select, sql } from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import type { TaskState } from '../tasks/tasks.answers.js';
import { OutcomeRecord, TaskLink, TaskRecord } from '../tasks/tasks.entities.js';
import {
  AUTHOR,
  inState,
  lastFinishOf,
  PASSED_OVER,
  tasksWithIds,
} from '../tasks/tasks.queries.js';
import { type ClaimableTask, EVERY_AGENT } from '../tasks/who-gets-a-task.rules.js';

const task = tableOf(TaskRecord, 'task');
const later = tableOf(TaskRecord, 'later');
const link = tableOf(TaskLink, 'link');

const MOST = literal(LIMITS.idsPerCall);

export type LostTask = Pick<
  TaskRecord,
  'id' | 'subject' | 'state' | 'agent_name' | 'updated_at'
> & { awaited_by: number[] };

/** Those that have failed, and those that were cancelled while an open task comes after them. */
export function listLostTasks(db: Queryable, projectId: number): Promise<LostTask[]> {
  const of = (state: TaskState): Fragment =>
    sql`SELECT * FROM ${task} WHERE ${inState(projectId, state)}`;
  return db.rows(sql`
    SELECT ${select(task.id, task.subject, task.state, task.agent_name, task.updated_at)}, ${computed<Pick<LostTask, 'awaited_by'>>`awaited_by`}
    FROM (${of('failed')} UNION ALL ${of('cancelled')}) task, LATERAL (
      SELECT coalesce(json_agg(${link.task_id} ORDER BY ${link.task_id}), '[]') FROM ${link}
      WHERE ${link.project_id} = ${projectId} AND ${link.after_id} = ${task.id}
        AND (SELECT ${later.state} FROM ${later} WHERE ${later.project_id} = ${projectId} AND ${later.id} = ${link.task_id}) = 'open'
    ) found (awaited_by) WHERE ${task.state} = 'failed' OR json_array_length(awaited_by) > 0 ORDER BY ${task.id} DESC LIMIT ${MOST}`);
}

export type UnblockedTask = Omit<ClaimableTask, 'paths' | 'files' | 'exclusive' | 'place'>;

/** Open tasks that wait for no other: each addressed task and review, and the oldest task for anyone, which stands for all such tasks. */
export function listUnblockedTasks(db: Queryable, projectId: number): Promise<UnblockedTask[]> {
  const isOrdinary = sql`${task.audience} = ${EVERY_AGENT} AND ${task.reviews} IS NULL`;
  const oldest = (which: Fragment, limit: Fragment): Fragment => sql`(
    SELECT * FROM ${task} WHERE ${inState(projectId, 'open')} AND NOT ${task.is_blocked} AND ${which} ORDER BY ${task.id} LIMIT ${limit})`;
  return db.rows(sql`
    SELECT ${select(task.id, task.subject, task.to, task.role, task.kept_for, task.updated_at)}, ${computed<UnblockedTask>`${AUTHOR} AS author, ${PASSED_OVER} AS passed_over`}
    FROM (${oldest(sql`NOT (${isOrdinary})`, MOST)} UNION ALL ${oldest(isOrdinary, literal(1))}) task`);
}

/** Those of these tasks that have landed or were cancelled. */
export async function listSettledTasks(
  db: Queryable,
  projectId: number,
  ids: number[],
): Promise<number[]> {
  const last = tableOf(OutcomeRecord, 'last');
  const rows = await db.rows(sql`
    SELECT ${select(task.id)} FROM ${tasksWithIds(projectId, ids)} ${lastFinishOf(task)}
    WHERE ${task.state} = 'cancelled' OR ${last.landed_at} IS NOT NULL`);
  return rows.map(({ id }) => id);
}
