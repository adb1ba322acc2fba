import { LIMITS } from '../protocol/limits.js';
import {
  anyOf,
  literal,
  select,
  sql,
  type Fragment,
  type Queryable,
  type Statement,
} from '../store/sql.js';
import { insertRows, recordset, tableOf } from '../store/tables.js';
import type { Report } from './changes.answers.js';
import { ReportRecord, type Standing } from './changes.entities.js';

const report = tableOf(ReportRecord, 'report');
const table = tableOf(ReportRecord);
const { project_id, key, version, agent_name, host, checkout, branch, target, base } = report;

const IS_FRESH = sql`${report.reported_at} > statement_timestamp() - ${literal(LIMITS.reportDays)} * interval '1 day'`;

const AUTHOR = select(version, agent_name, host, checkout, report.clone, branch, target, base);
const STATE = select(
  key,
  report.truncated,
  report.has_landed,
  report.collisions,
  report.told,
  report.reported_at,
);

const freshIn = (projectId: number): Fragment =>
  sql`FROM ${report} WHERE ${project_id} = ${projectId} AND ${IS_FRESH}`;

const NEWEST_FIRST = sql`ORDER BY ${report.reported_at} DESC, ${key}`;

export function listStandings(db: Queryable, projectId: number): Promise<Standing[]> {
  return db.rows(sql`SELECT ${AUTHOR}, ${STATE} ${freshIn(projectId)} ${NEWEST_FIRST}`);
}

export function listWithPaths(
  db: Queryable,
  projectId: number,
): Promise<(Standing & { paths: string[] })[]> {
  return db.rows(
    sql`SELECT ${AUTHOR}, ${STATE}, ${select(report.paths)} ${freshIn(projectId)} ${NEWEST_FIRST}`,
  );
}

export async function listVersions(db: Queryable, projectId: number): Promise<string[]> {
  const rows = await db.rows(
    sql`SELECT ${select(version)} ${freshIn(projectId)} AND NOT ${report.has_landed} ORDER BY ${key}`,
  );
  return rows.map((row) => row.version);
}

export function findReports(
  db: Queryable,
  projectId: number,
  versions: string[],
): Promise<Report[]> {
  return db.rows(sql`
    SELECT ${AUTHOR}, ${select(report.files)} ${freshIn(projectId)} AND ${version} = ${anyOf(versions)}`);
}

/** Deletes all of the project's reports but these, and so also those that have expired. */
export const keepOnly = (projectId: number, keys: string[]): Statement => sql`
  DELETE FROM ${report} WHERE ${project_id} = ${projectId} AND ${key} <> ALL(${keys}::text[])`;

export const addReport = (row: ReportRecord): Statement[] => insertRows(table, [row]);

export function updateStandings(projectId: number, standings: Standing[]): Statement[] {
  if (standings.length === 0) return [];
  const { has_landed, collisions, told } = table;
  return [
    sql`
      UPDATE ${report} SET (${has_landed}, ${collisions}, ${told}) = (given.${has_landed}, given.${collisions}, given.${told})
      FROM ${recordset(table, standings)} given WHERE ${project_id} = ${projectId} AND ${key} = given.${table.key}`,
  ];
}
