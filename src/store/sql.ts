import { empty, join, raw, Sql as Fragment } from 'sql-template-tag';
import { together } from './together.js';

export { empty, Fragment, join };

export interface Statement<Row extends object = object> {
  text: string;
  values?: unknown[];
  /** Plan it on every run, for a query whose best plan depends on its values. */
  replan?: true;
  /** Never set: it carries the type of the rows. */
  readonly row?: Row;
}

/** Something to run statements on: the pool, or one transaction. */
export interface Queryable {
  rows<Row extends object>(statement: Statement<Row>): Promise<Row[]>;
}

/** Runs statements in order, in one round trip. */
export const runAll = (db: Queryable, statements: Statement[]): Promise<unknown> =>
  together(statements.map((statement) => db.rows(statement)));

/** What a statement returns. One that is put into `sql` gives that statement's rows their type. */
export class Selection<Row> extends Fragment {
  declare readonly selects: Row;
}

export class Column<Name extends string = string, Value = unknown> extends Fragment {
  declare readonly holds: Record<Name, Value>;

  /** The column under another name. */
  as<Alias extends string>(alias: Alias): Column<Alias, Value> {
    return new Column([`${this.text} AS "${alias}"`], []);
  }
}

/** Under this key a table has its own name, as its other members are its columns. */
export const TABLE_NAME = Symbol('table name');

const fragmentOf = (part: unknown): unknown =>
  (part as { [TABLE_NAME]?: Fragment } | null | undefined)?.[TABLE_NAME] ?? part;

type Selected<Parts> = Parts extends [infer First, ...infer Rest]
  ? (First extends Selection<infer Row> ? Row : object) & Selected<Rest>
  : object;

/** A statement, or part of one. Tables, columns and fragments become text; all else, parameters. */
export function sql<Parts extends unknown[]>(
  strings: TemplateStringsArray,
  ...parts: Parts
): Fragment & Statement<Selected<Parts>> {
  return new Fragment(strings, parts.map(fragmentOf));
}

type RowOf<Columns> = Columns extends [infer First extends Column, ...infer Rest]
  ? First['holds'] & RowOf<Rest>
  : object;

export function select<Columns extends Column[]>(...columns: Columns): Selection<RowOf<Columns>> {
  return new Selection([join(columns, ', ').text], []);
}

/** Selects what is no plain column, and says its type. */
export function computed<Row>(strings: TemplateStringsArray, ...parts: unknown[]): Selection<Row> {
  return new Selection(strings, parts.map(fragmentOf));
}

/** A value of our own in the text, where the planner can see it. Never a caller's. */
export const literal = (value: number | string): Fragment =>
  raw(typeof value === 'number' ? String(value) : `'${value}'`);

const OPERATORS = {
  '=': raw('='),
  '<': raw('<'),
  '<=': raw('<='),
  '>': raw('>'),
  '>=': raw('>='),
};

export const ORDERS = { ASC: raw('ASC'), DESC: raw('DESC') };

/** One more condition, or nothing when the value is absent. */
export function and(left: Fragment, operator: keyof typeof OPERATORS, value: unknown): Fragment {
  return value === undefined ? empty : sql`AND ${left} ${OPERATORS[operator]} ${value}`;
}

export function andIn(left: Fragment, values: readonly unknown[] | undefined): Fragment {
  return values === undefined ? empty : sql`AND ${left} = ANY(${values})`;
}

/** Texts as rows. Given an array, PostgreSQL would plan for its length on every call. */
export const textsOf = (texts: string[]): Fragment =>
  sql`json_array_elements_text(${JSON.stringify(texts)})`;

/** Follows `=`. */
export const anyOf = (texts: string[]): Fragment => sql`ANY(ARRAY(SELECT ${textsOf(texts)}))`;

export function replanned<Row extends object>({ text, values }: Statement<Row>): Statement<Row> {
  return { text, values, replan: true };
}
