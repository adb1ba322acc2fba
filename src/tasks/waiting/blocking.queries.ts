// Which tasks a task waits for: those of its `after` and `reviews` that are not done, and the reviews of its `after`.
// A review that itself waits holds nothing back, and no review holds another back. So reviews can close no cycle.
import { sql, textsOf, type Fragment, type Statement } from '../../store/sql.js';
import type { Schema, Table } from '../../store/tables.js';
import { TaskLink, TaskRecord } from '../tasks.entities.js';

/** Selects the ids of its `after` and `reviews`. */
export const idsBefore = ({ after, reviews }: Table<TaskRecord>): Fragment =>
  sql`SELECT jsonb_array_elements_text(${after} || coalesce(to_jsonb(${reviews}), '[]'))::bigint`;

/** Selects the ids of those that it waits for. */
export function awaitedBy(schema: Schema, projectId: number, task: Table<TaskRecord>): Fragment {
  const [other, review] = [schema.table(TaskRecord, 'other'), schema.table(TaskRecord, 'review')];
  const undone = (of: Table<TaskRecord>): Fragment => sql`
    SELECT needed FROM (${idsBefore(of)}) before (needed)
    WHERE (SELECT ${other.state} FROM ${other} WHERE ${other.project_id} = ${projectId} AND ${other.id} = needed) IS DISTINCT FROM 'done'`;
  return sql`
    ${undone(task)} UNION ALL
    SELECT ${review.id} FROM jsonb_array_elements_text(${task.after}) AS reviewed, LATERAL (
      SELECT * FROM ${review} WHERE ${review.project_id} = ${projectId} AND ${review.reviews} = reviewed::bigint OFFSET 0
    ) review
    WHERE ${task.reviews} IS NULL AND ${review.state} IN ('open', 'claimed', 'failed') AND NOT EXISTS (${undone(review)})`;
}

/** Selects the ids of the tasks that have this one in their `after` or `reviews`. */
export function idsAfter(schema: Schema, projectId: number, id: Fragment): Fragment {
  const link = schema.table(TaskLink, 'link');
  return sql`SELECT ${link.task_id} FROM ${link} WHERE ${link.project_id} = ${projectId} AND ${link.after_id} = ${id} OFFSET 0`;
}

/** Sets `is_blocked` for these tasks, and for all that may wait for them. */
export function updateBlocked(schema: Schema, projectId: number, changed: number[]): Statement[] {
  const [table, task] = [schema.table(TaskRecord), schema.table(TaskRecord, 'task')];
  const byId = sql`LATERAL (SELECT ctid AS row_id, * FROM ${task} WHERE ${task.project_id} = ${projectId} AND ${task.id} = wanted LIMIT 1) task`;
  const update = sql`
    WITH changed (id) AS (SELECT ${textsOf(changed.map(String))}::bigint),
    near (wanted) AS (SELECT * FROM changed UNION SELECT later.* FROM changed, LATERAL (${idsAfter(schema, projectId, sql`changed.id`)}) later),
    reviewed (id) AS (SELECT DISTINCT ${task.reviews} FROM near, ${byId} WHERE ${task.reviews} IS NOT NULL)
    UPDATE ${table} SET ${table.is_blocked} = NOT ${table.is_blocked} WHERE ctid = ANY(ARRAY(
      SELECT row_id FROM (
        SELECT * FROM near UNION SELECT later.* FROM reviewed, LATERAL (${idsAfter(schema, projectId, sql`reviewed.id`)}) later
      ) concerned, ${byId}
      WHERE ${task.is_blocked} <> EXISTS (${awaitedBy(schema, projectId, task)})))`;
  return changed.length > 0 ? [update] : [];
}
