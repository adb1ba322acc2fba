import { isDeepStrictEqual } from 'node:util';
import type { Instant } from '../common/time.js';
import {
  anyOf,
  computed,
  empty,
  select,
  sql,
  type Fragment,
  type Queryable,
  type Statement,
} from '../store/sql.js';
import { insertRows, recordset, REPLACE, tableOf } from '../store/tables.js';
import { SideRecord, type Side } from './changes.entities.js';
import { idOfSide } from './sides.rules.js';

const side = tableOf(SideRecord);
const { project_id, key, path_key, other, path, kind, lines, seen_by, told, due_at } = side;

const SIDE = select(key, path_key, other, path, kind, lines, seen_by, told, due_at);

// Each index has the project in a form of its own, so that no plan takes another and reads the project's every row.
const ofReports = (projectId: number, keys: string[]): Fragment =>
  sql`${project_id} = ${projectId} AND ${key} = ${anyOf(keys)}`;
const naming = (projectId: number, keys: string[]): Fragment =>
  sql`${project_id} + 0 = ${projectId} AND ${other} = ${anyOf(keys)}`;
const pendingIn = (projectId: number): Fragment =>
  sql`${project_id} * 1 = ${projectId} AND ${due_at} IS NOT NULL`;

/** Those of the reports that `keys` selects, or else of all. */
export const listSides = (db: Queryable, projectId: number, keys?: Fragment): Promise<Side[]> =>
  db.rows(sql`
    SELECT ${SIDE} FROM ${side} WHERE ${project_id} = ${projectId} ${keys ? sql`AND ${key} = ANY(ARRAY(${keys}))` : empty}
    ORDER BY ${path} COLLATE "C", ${other}`);

/** Those of a report, those that name it, and all with a target. */
export const listSidesAround = (db: Queryable, projectId: number, own: string): Promise<Side[]> =>
  db.rows(sql`
    SELECT ${SIDE} FROM ${side} WHERE ${ofReports(projectId, [own])}
    UNION ALL SELECT ${SIDE} FROM ${side} WHERE ${naming(projectId, [own, ''])} AND ${key} <> ${own}`);

/** Those that wait to be told, and for each of their files a few that do not. */
export function listPending(db: Queryable, projectId: number, fewest: number): Promise<Side[]> {
  return db.rows(sql`
    WITH pending AS (SELECT * FROM ${side} WHERE ${pendingIn(projectId)})
    SELECT ${SIDE} FROM (
      SELECT * FROM pending UNION ALL
      SELECT known.* FROM (SELECT DISTINCT ${key}, ${path_key}, ${kind} FROM pending) file, LATERAL (
        SELECT * FROM ${side}
        WHERE (${project_id}, ${key}, ${path_key}, ${kind}) = (${projectId}, file.${key}, file.${path_key}, file.${kind})
          AND ${due_at} IS NULL LIMIT ${fewest}
      ) known
    ) sides ORDER BY ${path} COLLATE "C", ${other}`);
}

export async function findFirstDue(db: Queryable, projectId: number): Promise<Instant | null> {
  const first = computed<Pick<Side, 'due_at'>>`min(${due_at}) AS due_at`;
  return (await db.rows(sql`SELECT ${first} FROM ${side} WHERE ${pendingIn(projectId)}`))[0]!
    .due_at;
}

/** Writes only the difference. */
export function replaceSides(projectId: number, before: Side[], after: Side[]): Statement[] {
  const [stored, kept] = [
    new Map(before.map((each) => [idOfSide(each), each])),
    new Set(after.map(idOfSide)),
  ];
  const changed = after.filter(
    (each) => !isDeepStrictEqual({ ...each }, { ...stored.get(idOfSide(each)) }),
  );
  const gone = before.filter((each) => !kept.has(idOfSide(each)));
  const deletion = sql`
    DELETE FROM ${side} WHERE ctid = ANY(ARRAY(
      SELECT (
        SELECT ctid FROM ${side}
        WHERE (${project_id}, ${key}, ${path_key}, ${other}) = (${projectId}, gone.${key}, gone.${path_key}, gone.${other})
      ) FROM ${recordset(side, gone)} gone))`;
  const columns = {
    kind: REPLACE,
    lines: REPLACE,
    seen_by: REPLACE,
    told: REPLACE,
    due_at: REPLACE,
  };
  return [
    ...(gone.length > 0 ? [deletion] : []),
    ...insertRows(
      side,
      changed.map((each) => ({ ...each, project_id: projectId })),
      columns,
    ),
  ];
}

export function deleteSidesOf(projectId: number, keys: string[]): Statement[] {
  if (keys.length === 0) return [];
  return [
    sql`DELETE FROM ${side} WHERE ${ofReports(projectId, keys)}`,
    sql`DELETE FROM ${side} WHERE ${naming(projectId, keys)}`,
  ];
}
