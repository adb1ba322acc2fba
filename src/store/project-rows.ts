import { join, literal, replanned, sql, type Queryable } from './sql.js';
import { keyOf, tableOf, type EntityClass } from './tables.js';

const DELETED_AT_ONCE = 1000;

export async function deleteSomeRows(
  db: Queryable,
  projectId: number,
  entity: EntityClass<{ project_id: number }>,
): Promise<{ count: number; has_more: boolean }> {
  const table = tableOf(entity);
  // In the key's order, so that each step finds its rows by the index and not past the dead ones.
  const { length } = await db.rows(
    replanned(sql`
      DELETE FROM ${table} WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM ${table} WHERE ${table.project_id} = ${projectId}
        ORDER BY ${join(keyOf(table))} LIMIT ${literal(DELETED_AT_ONCE)}
      )) RETURNING ${table.project_id}`),
  );
  return { count: length, has_more: length === DELETED_AT_ONCE };
}
