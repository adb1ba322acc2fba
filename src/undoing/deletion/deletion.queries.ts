import { select, sql, type Queryable, type Statement } from '../../store/sql.js';
import { tableOf, type EntityClass } from '../../store/tables.js';
import { Deletion } from './deletion.entities.js';

const deletion = tableOf(Deletion);

export async function listDeletions(db: Queryable): Promise<number[]> {
  const rows = await db.rows(sql`SELECT ${select(deletion.project_id)} FROM ${deletion}`);
  return rows.map(({ project_id }) => project_id);
}

/** Makes instances take turns. False once one of them has finished. */
export async function lockDeletion(db: Queryable, projectId: number): Promise<boolean> {
  const rows = await db.rows(
    sql`SELECT FROM ${deletion} WHERE ${deletion.project_id} = ${projectId} FOR UPDATE`,
  );
  return rows.length > 0;
}

export function deleteRowsOf(
  projectId: number,
  entity: EntityClass<{ project_id: number | null }>,
): Statement {
  const table = tableOf(entity);
  return sql`DELETE FROM ${table} WHERE ${table.project_id} = ${projectId}`;
}
