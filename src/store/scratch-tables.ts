import { missingPrivilege } from './failures.js';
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

/** Equal bytes settle nearly every row cheaply; equal values can still be stored differently. */
const SAME_ROW = '(stored *= replayed OR stored::text = replayed::text)';

/** Points a projection's statement at the temporary copies of its tables. */
export function onScratchTables({ text, values }: Statement): Statement {
  return { text: text.replaceAll('agent_mail.', 'pg_temp.'), values, replan: true };
}

/** A temporary copy of a read model, with no index but its key, for one project's replay. */
export class ScratchTable {
  private constructor(
    private readonly sql: Sql,
    private readonly projectId: number,
    private readonly table: string,
    private readonly key: string[],
  ) {}

  static async create(sql: Sql, projectId: number, table: string): Promise<ScratchTable> {
    const [constraint] = await sql.rows<{ definition: string }>({
      text: `SELECT pg_get_constraintdef(oid) AS definition FROM pg_constraint WHERE conrelid = $1::regclass AND contype = 'p'`,
      values: [`agent_mail.${table}`],
    });
    const { definition } = constraint!;
    const text = `CREATE TEMPORARY TABLE ${table} (LIKE agent_mail.${table}, ${definition}) WITH (toast_tuple_target = 8160) ON COMMIT DROP`;
    await sql.rows({ text }).catch((error: unknown) => {
      throw missingPrivilege(
        error,
        "A replay needs temporary tables, and the database's user lacks the TEMP privilege.",
        'Run GRANT TEMP ON DATABASE <database> TO <user>.',
      );
    });
    return new ScratchTable(sql, projectId, table, /\((.*)\)/.exec(definition)![1]!.split(', '));
  }

  /** How the real table differs from this one: one entry, or none. */
  async compare(): Promise<Difference[]> {
    const { table } = this;
    const key = this.key.join(', ');
    const rows = await this.run<Omit<Difference, 'table'>>(`
      SELECT count(replayed.project_id) AS missing, count(stored.project_id) AS unexpected,
             '(${key})=' || min(ROW(${key})::text) AS example
      FROM pg_temp.${table} replayed
      FULL JOIN (SELECT * FROM agent_mail.${table} WHERE project_id = $1) stored USING (${key})
      WHERE ${SAME_ROW} IS NOT TRUE HAVING count(*) > 0`);
    return rows.map((row) => ({ table, ...row }));
  }

  /** Makes the real table equal to this one. Rows that are right stay, and so do their index entries. */
  async mend(): Promise<void> {
    const { table } = this;
    const sameKey = this.key.map((column) => `stored.${column} = replayed.${column}`).join(' AND ');
    await this.run(`
      DELETE FROM agent_mail.${table} stored WHERE project_id = $1
        AND NOT EXISTS (SELECT FROM pg_temp.${table} replayed WHERE ${sameKey} AND ${SAME_ROW})`);
    await this.run(`
      INSERT INTO agent_mail.${table} SELECT * FROM pg_temp.${table} replayed WHERE project_id = $1
        AND NOT EXISTS (SELECT FROM agent_mail.${table} stored WHERE ${sameKey})`);
  }

  private async run<Row extends object>(text: string): Promise<Row[]> {
    // A project that the statistics have not seen yet looks empty, and would be joined row by row.
    await this.sql.rows({ text: 'SET LOCAL enable_nestloop = off' });
    return this.sql.rows({ text, values: [this.projectId], replan: true });
  }
}
