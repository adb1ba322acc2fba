// Which tasks a task waits for: those of its `after` and `reviews` that are not done, and the reviews of its `after`.
// A review does not hold back another review, nor a task of its own `after`.
import { type Fragment, sql, type Statement, textsOf } from '../../store/sql.js';
import type { Schema, Table } from '../../store/tables.js';
import { isPending } from '../pending-review.queries.js';
import { TaskLink, TaskRecord } from '../tasks.entities.js';

/** Selects the `id` of each task that comes before it, and whether it `is_awaited`. A review that was cancelled is not. */
export function tasksBefore(schema: Schema, projectId: number, task: Table<TaskRecord>): Fragment {
  const other = schema.table(TaskRecord, 'other');
  const ofProject = sql`${other} WHERE ${other.project_id} = ${projectId}`;
  return sql`
    SELECT needed::bigint AS id, (SELECT ${other.state} FROM ${ofProject} AND ${other.id} = needed::bigint) IS DISTINCT FROM 'done' AS is_awaited
    FROM jsonb_array_elements_text(${task.after} || coalesce(to_jsonb(${task.reviews}), '[]')) AS needed
    UNION ALL
    SELECT ${other.id}, ${isPending(other)} FROM jsonb_array_elements_text(${task.after}) AS reviewed, LATERAL (
      SELECT * FROM ${ofProject} AND ${other.reviews} = reviewed::bigint OFFSET 0
    ) other WHERE ${task.reviews} IS NULL AND NOT ${other.after} @> to_jsonb(${task.id})`;
}

/** Selects the ids of those that it waits for. */
export const awaitedBy = (schema: Schema, projectId: number, task: Table<TaskRecord>): Fragment =>
  sql`SELECT id FROM (${tasksBefore(schema, projectId, task)}) before WHERE is_awaited`;

/** Selects the ids of the tasks that may wait for it: those after it, and those after what it reviews. */
export function idsAfter(
  schema: Schema,
  projectId: number,
  { id, reviews }: Table<TaskRecord>,
): Fragment {
  const link = schema.table(TaskLink, 'link');
  return sql`
    SELECT found.* FROM unnest(ARRAY[${id}, ${reviews}]) AS earlier, LATERAL (
      SELECT ${link.task_id} FROM ${link} WHERE ${link.project_id} = ${projectId} AND ${link.after_id} = earlier OFFSET 0) found`;
}

/** Sets `is_blocked` for these tasks, and for all that may wait for them. */
export function updateBlocked(schema: Schema, projectId: number, changed: number[]): Statement[] {
  const [table, task] = [schema.table(TaskRecord), schema.table(TaskRecord, 'task')];
  const byId = sql`LATERAL (SELECT ctid AS row_id, * FROM ${task} WHERE ${task.project_id} = ${projectId} AND ${task.id} = wanted LIMIT 1) task`;
  const update = sql`
    WITH changed (wanted) AS (SELECT ${textsOf(changed.map(String))}::bigint)
    UPDATE ${table} SET ${table.is_blocked} = NOT ${table.is_blocked} WHERE ctid = ANY(ARRAY(
      SELECT row_id FROM (
        SELECT * FROM changed UNION SELECT later.* FROM changed, ${byId}, LATERAL (${idsAfter(schema, projectId, task)}) later
      ) concerned, ${byId}
      WHERE ${task.is_blocked} <> EXISTS (${awaitedBy(schema, projectId, task)})))`;
  return changed.length > 0 ? [update] : [];
}
