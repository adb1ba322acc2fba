import { raw } from 'sql-template-tag';
import { getMetadataArgsStorage, type ColumnOptions } from 'typeorm';
import { entry } from '../common/collections.js';
import type { Given } from '../core/defaults.js';
import { Column, join, Selection, sql, TABLE_NAME, type Fragment, type Statement } from './sql.js';

/** `hints` are columns of a read model that commands fill to speed reads up. A replay does not give them. */
export type EntityClass<Row extends object = object> = (new () => Row) & { hints?: string[] };

const DEFINITION = Symbol('definition');

interface Definition {
  columns: Map<string, ColumnOptions>;
  key: Fragment[];
  /** An INSERT, up to the FROM that gives its rows. */
  insert: Fragment;
}

/** An entity's table for use in SQL, with a member for each column. */
export type Table<Row> = { readonly [K in keyof Row & string]: Column<K, Row[K]> } & {
  [TABLE_NAME]: Fragment;
  [DEFINITION]: Definition;
};

const quoted = (name: string): Fragment => raw(`"${name}"`);

export const nameOfTable = (entity: EntityClass): string =>
  getMetadataArgsStorage().filterTables(entity)[0]!.name!;

function define(entity: EntityClass, fullName: Fragment): Definition {
  const declared = getMetadataArgsStorage().filterColumns(entity);
  const columns = new Map(declared.map(({ propertyName, options }) => [propertyName, options]));
  const given = [...columns].filter(([, { generatedIdentity }]) => !generatedIdentity);
  const values = given.map(([name, options]) =>
    options.default
      ? sql`coalesce(${quoted(name)}, ${raw((options.default as () => string)())})`
      : quoted(name),
  );
  const names = given.map(([name]) => quoted(name));
  return {
    columns,
    key: [...columns].filter(([, { primary }]) => primary).map(([name]) => quoted(name)),
    insert: sql`INSERT INTO ${fullName} AS stored (${join(names)}) SELECT ${join(values)}`,
  };
}

/** Where tables are: the real ones, or the temporary copies that a replay fills. */
export class Schema {
  private readonly tables = new Map<EntityClass, Map<string | undefined, unknown>>();

  constructor(private readonly name: string) {}

  /** With an alias, for a join, its columns carry that. */
  table<Row extends object>(entity: EntityClass<Row>, alias?: string): Table<Row> {
    const byAlias = entry(this.tables, entity, () => new Map<string | undefined, unknown>());
    return entry(byAlias, alias, () => this.build(entity, alias)) as Table<Row>;
  }

  private build<Row extends object>(entity: EntityClass<Row>, alias?: string): Table<Row> {
    const fullName = raw(`${this.name}.${nameOfTable(entity)}`);
    const definition = define(entity, fullName);
    const columns = [...definition.columns.keys()].map((name) => [
      name,
      new Column([`${alias ? `${alias}.` : ''}"${name}"`], []),
    ]);
    return {
      ...Object.fromEntries(columns),
      [TABLE_NAME]: alias ? sql`${fullName} ${raw(alias)}` : fullName,
      [DEFINITION]: definition,
    } as Table<Row>;
  }
}

export const REAL_TABLES = new Schema('agent_mail');

export const tableOf = <Row extends object>(entity: EntityClass<Row>, alias?: string): Table<Row> =>
  REAL_TABLES.table(entity, alias);

export const columnsOf = (entity: EntityClass): string[] => [
  ...tableOf(entity)[DEFINITION].columns.keys(),
];

export const keyOf = (table: Table<object>): Fragment[] => table[DEFINITION].key;

/** The columns of each `@Index`: those by which a projection finds rows, other than the key. */
export const indexesOf = (entity: EntityClass): Fragment[][] =>
  getMetadataArgsStorage()
    .filterIndices(entity)
    .map(({ columns }) => (columns as string[]).map(quoted));

export function selectAll<Row extends object>(table: Table<Row>): Selection<Row> {
  const names = [...table[DEFINITION].columns.keys()] as (keyof Row & string)[];
  return new Selection([join(names.map((name) => table[name])).text], []);
}

/** Rows as a source to select from, with the table's columns. What a row leaves out is NULL. */
export function recordset<Row>(table: Table<Row>, rows: Partial<NoInfer<Row>>[]): Fragment {
  return sql`json_populate_recordset(NULL::${table}, ${JSON.stringify(rows)})`;
}

/** A column's new value, when a row with the same key is stored already. */
export type Merge = (stored: Fragment, given: Fragment) => Fragment;

export const REPLACE: Merge = (_stored, given) => given;
export const ADD: Merge = (stored, given) => sql`${stored} + ${given}`;

function onConflict(table: Table<object>, merges: Record<string, Merge | undefined>): Fragment {
  const changes = Object.entries(merges).map(([name, merge]) => {
    const column = quoted(name);
    return sql`${column} = ${merge!(sql`stored.${column}`, sql`excluded.${column}`)}`;
  });
  return changes.length === 0
    ? sql`ON CONFLICT DO NOTHING`
    : sql`ON CONFLICT (${join(keyOf(table))}) DO UPDATE SET ${join(changes)}`;
}

/**
 * Inserts rows in one statement; none for no rows. With `merges`, a stored row with the same key
 * stays, and changes in those columns.
 */
export function insertRows<Row extends object>(
  table: Table<Row>,
  rows: Given<NoInfer<Row>>[],
  merges?: { [K in keyof NoInfer<Row>]?: Merge },
): Statement[] {
  if (rows.length === 0) return [];
  const { insert } = table[DEFINITION];
  const source = sql`${insert} FROM ${recordset(table, rows as object[])}`;
  return [merges ? sql`${source} ${onConflict(table, merges)}` : source];
}

/** Sets these columns in the rows that have the given keys. The rows carry both. */
export function updateRows<Row extends object>(
  table: Table<Row>,
  rows: Partial<NoInfer<Row>>[],
  columns: (keyof NoInfer<Row> & string)[],
  merges: { [K in keyof NoInfer<Row>]?: Merge } = {},
): Statement[] {
  if (rows.length === 0) return [];
  const changes = columns.map((name) => {
    const [column, merge = REPLACE] = [quoted(name), merges[name]];
    return sql`${column} = ${merge(sql`stored.${column}`, sql`given.${column}`)}`;
  });
  const sameKey = keyOf(table).map((column) => sql`${column} = given.${column}`);
  // Found one by one through the key: a join could scan the project's rows instead.
  const update = sql`
    UPDATE ${table} stored SET ${join(changes)} FROM ${recordset(table, rows)} given
    WHERE stored.ctid = (SELECT ctid FROM ${table} WHERE ${join(sameKey, ' AND ')})`;
  return [update];
}
