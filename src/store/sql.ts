export interface Statement {
  text: string;
  values?: unknown[];
  /** Plan it on every run, for a query whose best plan depends on its values. */
  replan?: true;
  /** Set on a write that returns nothing and depends on no table but this one. */
  touches?: string;
}

/** Something to run statements on: the pool, or one transaction. */
export interface Sql {
  rows<Row extends object>(statement: Statement): Promise<Row[]>;
}

/** Collects the values of a statement whose conditions vary, and numbers their placeholders. */
export class Parameters {
  readonly values: unknown[] = [];

  add(value: unknown): string {
    return `$${this.values.push(value)}`;
  }

  /** `AND <condition> <placeholder>`, or nothing when the value is absent. */
  and(condition: string, value: unknown): string {
    return value === undefined ? '' : `AND ${condition} ${this.add(value)}`;
  }

  /** `AND <expression>` is one of the values, or nothing when the list is absent. */
  andIn(expression: string, values: readonly unknown[] | undefined): string {
    return values === undefined ? '' : `AND ${expression} = ANY(${this.add(values)})`;
  }
}

/** Inserts rows, whose members are the table's columns, in one statement; none for no rows. */
export function insertRows(table: string, rows: object[], onConflict = ''): Statement[] {
  if (rows.length === 0) return [];
  const text = `
    INSERT INTO agent_mail.${table} AS stored
    SELECT * FROM json_populate_recordset(NULL::agent_mail.${table}, $1) ${onConflict}`;
  return [{ text, values: [JSON.stringify(rows)], touches: table }];
}
