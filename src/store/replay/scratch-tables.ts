import { missingPrivilege } from '../failures.js';
import {
  computed,
  join,
  literal,
  replanned,
  sql,
  type Fragment,
  type Queryable,
  type Statement,
} from '../sql.js';
import {
  indexesOf,
  keyOf,
  nameOfTable,
  Schema,
  tableOf,
  type EntityClass,
  type Table,
} from '../tables.js';

export interface Difference {
  table: string;
  /** Rows that a replay gives and the table lacks. */
  missing: number;
  /** Rows that the table has and a replay does not give. */
  unexpected: number;
  /** The primary key of one row that differs. */
  example: string;
}

type ReadModel = { project_id: number };

export const SCRATCH_TABLES = new Schema('pg_temp');

/** Equal bytes settle nearly every row cheaply; equal values can still be stored differently. */
const SAME_ROW = sql`(stored *= replayed OR stored::text = replayed::text)`;

/** A temporary copy of a read model, with only the indexes that its projection needs, for one project's replay. */
export class ScratchTable {
  private readonly real: Table<ReadModel>;
  private readonly copy: Table<ReadModel>;
  private readonly key: Fragment;
  private readonly sameKey: Fragment;
  private readonly inProject: Fragment;

  constructor(
    private readonly db: Queryable,
    projectId: number,
    private readonly entity: EntityClass<ReadModel>,
  ) {
    this.real = tableOf(entity);
    this.copy = SCRATCH_TABLES.table(entity);
    this.key = join(keyOf(this.real), ', ');
    this.sameKey = join(
      keyOf(this.real).map((column) => sql`stored.${column} = replayed.${column}`),
      ' AND ',
    );
    this.inProject = sql`${this.real.project_id} = ${projectId}`;
  }

  async create(): Promise<void> {
    const { real, copy, key } = this;
    const create = sql`
      CREATE TEMPORARY TABLE ${copy} (LIKE ${real} INCLUDING DEFAULTS, PRIMARY KEY (${key}))
      WITH (toast_tuple_target = 8160) ON COMMIT DROP`;
    await this.db.rows(replanned(create)).catch((error: unknown) => {
      throw missingPrivilege(
        error,
        "A replay needs temporary tables, and the database's user lacks the TEMP privilege.",
        'Run GRANT TEMP ON DATABASE <database> TO <user>.',
      );
    });
    for (const columns of indexesOf(this.entity))
      await this.db.rows(replanned(sql`CREATE INDEX ON ${copy} (${join(columns)})`));
  }

  /** How the real table differs from this one: one entry, or none. */
  async compare(): Promise<Difference[]> {
    const { real, copy, key, inProject } = this;
    for (const hint of (this.entity.hints ?? []).map((name) => real[name as 'project_id']))
      await this.run(sql`
        UPDATE ${copy} replayed SET ${hint} = stored.${hint} FROM (SELECT * FROM ${real} WHERE ${inProject}) stored
        WHERE ${this.sameKey} AND replayed.${hint} <> stored.${hint}`);
    const counts = computed<Omit<Difference, 'table'>>`
      count(replayed.${real.project_id}) AS missing, count(stored.${real.project_id}) AS unexpected,
      ${literal(`(${key.text.replaceAll('"', '')})=`)} || min(ROW(${key})::text) AS example`;
    const rows = await this.run(sql`
      SELECT ${counts} FROM ${copy} replayed
      FULL JOIN (SELECT * FROM ${real} WHERE ${inProject}) stored USING (${key})
      WHERE ${SAME_ROW} IS NOT TRUE HAVING count(*) > 0`);
    return rows.map((row) => ({ table: nameOfTable(this.entity), ...row }));
  }

  /** Makes the real table equal to this one. Rows that are right stay, and so do their index entries. */
  async mend(): Promise<void> {
    const { real, copy, inProject, sameKey } = this;
    await this.run(sql`
      DELETE FROM ${real} stored WHERE ${inProject}
        AND NOT EXISTS (SELECT FROM ${copy} replayed WHERE ${sameKey} AND ${SAME_ROW})`);
    await this.run(sql`
      INSERT INTO ${real} SELECT * FROM ${copy} replayed WHERE ${inProject}
        AND NOT EXISTS (SELECT FROM ${real} stored WHERE ${sameKey})`);
  }

  private async run<Row extends object>(statement: Statement<Row>): Promise<Row[]> {
    // A project that the statistics have not seen yet looks empty, and would be joined row by row.
    await this.db.rows({ text: 'SET LOCAL enable_nestloop = off; SET LOCAL enable_seqscan = on' });
    return this.db.rows(replanned(statement));
  }
}
