import type { Sql, Statement } from './sql.js';

export interface Difference {
  table: string;
  /** Rows that a replay gives and the table lacks. */
  missing: number;
  /** Rows that the table has and a replay does not give. */
  unexpected: number;
  /** The primary key of one row that differs. */
  example: string;
}

/** Points a projection's statement at the temporary copies of its tables. */
export function onScratchTables({ text, values }: Statement): Statement {
  return { text: text.replaceAll('agent_mail.', 'pg_temp.'), values, replan: true };
}

/** Copies a table's columns and primary key, and returns the key's columns. */
export async function createScratchTable(sql: Sql, table: string): Promise<string> {
  const [key] = await sql.rows<{ definition: string }>({
    text: `SELECT pg_get_constraintdef(oid) AS definition FROM pg_constraint WHERE conrelid = $1::regclass AND contype = 'p'`,
    values: [`agent_mail.${table}`],
  });
  await sql.rows({
    text: `CREATE TEMPORARY TABLE ${table} (LIKE agent_mail.${table}, ${key!.definition})`,
  });
  return key!.definition.replace(/^PRIMARY KEY \((.*)\)$/, '$1');
}

export async function compareWithScratch(
  sql: Sql,
  projectId: number,
  table: string,
  key: string,
): Promise<Difference[]> {
  const digests = (schema: string): string =>
    `SELECT ROW(${key})::text AS key, md5(t::text) AS digest FROM ${schema}.${table} t WHERE project_id = $1`;
  const rows = await sql.rows<Omit<Difference, 'table'>>({
    text: `
      SELECT count(replayed.digest) AS missing, count(stored.digest) AS unexpected,
             '(${key})=' || min(key) AS example
      FROM (${digests('pg_temp')}) replayed FULL JOIN (${digests('agent_mail')}) stored USING (key)
      WHERE replayed.digest IS DISTINCT FROM stored.digest HAVING count(*) > 0`,
    values: [projectId],
    replan: true,
  });
  return rows.map((row) => ({ table, ...row }));
}
