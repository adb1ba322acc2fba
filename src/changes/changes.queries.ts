import { AgentRecord } from '../agents/agents.entities.js';
import { nameKey } from '../common/text.js';
import { LIMITS } from '../protocol/limits.js';
import type { CheckoutPlace } from '../protocol/place.js';
import {
  anyOf,
  computed,
  type Fragment,
  literal,
  type Queryable,
  select,
  sql,
  type Statement,
} from '../store/sql.js';
import { insertRows, tableOf, updateRows } from '../store/tables.js';
import type { Report } from './changes.answers.js';
import { type ReportHeader, ReportRecord } from './changes.entities.js';
import type { Other } from './sides.rules.js';

const report = tableOf(ReportRecord, 'report');
const { project_id, key, version, host, checkout, checkout_id, branch, target, base } = report;

const IS_FRESH = sql`${report.reported_at} > statement_timestamp() - ${literal(LIMITS.reportDays)} * interval '1 day'`;

const AUTHOR = select(
  version,
  report.agent_name,
  host,
  checkout,
  checkout_id,
  report.clone,
  branch,
  target,
  base,
);
const STATE = select(
  key,
  report.unattended,
  report.head,
  report.pushed,
  report.truncated,
  report.ended_by,
  report.reported_at,
);

const freshIn = (projectId: number): Fragment =>
  sql`FROM ${report} WHERE ${project_id} = ${projectId} AND ${IS_FRESH}`;

const standingIn = (projectId: number): Fragment =>
  sql`${freshIn(projectId)} AND ${report.ended_by} IS NULL`;

const NEWEST_FIRST = sql`ORDER BY ${report.reported_at} DESC, ${key}`;

/** Those that have expired too. Each says whether it could compare itself with this version. */
export function listReportHeaders(
  db: Queryable,
  projectId: number,
  withVersion = '',
): Promise<(Other & { is_fresh: boolean })[]> {
  const more = computed<{ has_settled: boolean; is_fresh: boolean }>`
    ${withVersion} = ANY(${report.settled}) AS has_settled, ${IS_FRESH} AS is_fresh`;
  return db.rows(
    sql`SELECT ${AUTHOR}, ${STATE}, ${more} FROM ${report} WHERE ${project_id} = ${projectId} ${NEWEST_FIRST}`,
  );
}

export function listWithPaths(
  db: Queryable,
  projectId: number,
): Promise<(ReportHeader & { paths: string[] })[]> {
  return db.rows(
    sql`SELECT ${AUTHOR}, ${STATE}, ${select(report.paths)} ${standingIn(projectId)} ${NEWEST_FIRST}`,
  );
}

/** Selects the keys of all reports that may be an agent's or a checkout's, so that their sides take no round trip of their own. */
export function keysNear(
  projectId: number,
  name: string | undefined,
  place: CheckoutPlace,
): Fragment {
  const agent = tableOf(AgentRecord, 'viewer');
  return sql`
    SELECT ${key} ${freshIn(projectId)} AND (
      ${checkout} = ${place.checkout ?? null} OR ${checkout_id} = ${place.checkout_id ?? null} OR EXISTS (
        SELECT FROM ${agent} WHERE ${agent.project_id} = ${projectId} AND ${agent.key} = ${name ? nameKey(name) : null}
          AND (${agent.name} = ${report.agent_name} OR ${agent.checkout} = ${checkout} OR ${agent.checkout_id} = ${checkout_id})))`;
}

export function listWithUncommitted(
  db: Queryable,
  projectId: number,
): Promise<(ReportHeader & { uncommitted: string[] })[]> {
  return db.rows(
    sql`SELECT ${AUTHOR}, ${STATE}, ${select(report.uncommitted)} ${freshIn(projectId)}`,
  );
}

export type LastWork = Pick<ReportHeader, 'agent_name'> &
  Record<'branch' | 'commit' | 'host' | 'checkout', string | null> & {
    uncommitted: boolean | null;
  };

/** Where these agents have left their work: as their last report has it, or else as they said at their start. */
export function findLastWork(
  db: Queryable,
  projectId: number,
  names: string[],
): Promise<LastWork[]> {
  const agent = tableOf(AgentRecord, 'worker');
  const isItsOwn = sql`(${report.agent_name} = ${agent.name} OR ${checkout_id} = ${agent.checkout_id} AND ${report.unattended} IS NULL)`;
  const work = computed<LastWork>`
    ${agent.name} AS agent_name, coalesce(${branch}, ${agent.branch}) AS branch, ${report.commits}[1] AS commit,
    coalesce(${host}, ${agent.host}) AS host, coalesce(${checkout}, ${agent.checkout}) AS checkout,
    ${key} IS NOT NULL AND (${report.head} IS NULL OR ${report.uncommitted} <> '{}') AS uncommitted`;
  return db.rows(sql`
    SELECT ${work} FROM ${agent} LEFT JOIN LATERAL (
      SELECT * ${standingIn(projectId)} AND ${isItsOwn} AND ${report.unattended} IS DISTINCT FROM 'branch' ${NEWEST_FIRST} LIMIT 1
    ) report ON true WHERE ${agent.project_id} = ${projectId} AND ${agent.key} = ${anyOf(names.map(nameKey))}`);
}

export async function listVersions(db: Queryable, projectId: number): Promise<string[]> {
  // Every watcher asks every few seconds, and one row is read sooner than many.
  const versions = computed<{
    versions: string[] | null;
  }>`array_agg(${version} ORDER BY ${key}) AS versions`;
  const [row] = await db.rows(sql`SELECT ${versions} ${standingIn(projectId)}`);
  return row!.versions ?? [];
}

export async function findReports(
  db: Queryable,
  projectId: number,
  versions: string[],
): Promise<Report[]> {
  const rows = await db.rows(sql`
    SELECT ${AUTHOR}, ${select(report.unattended, report.commits, report.formerly, report.settled, report.files)}
    ${freshIn(projectId)} AND ${version} = ${anyOf(versions)}`);
  return rows.map(({ unattended, ...row }) => ({
    ...row,
    checkout_id: row.checkout_id ?? undefined,
    set_aside: unattended === 'branch',
  }));
}

const withKeys = (projectId: number, keys: string[]): Fragment =>
  sql`${project_id} = ${projectId} AND ${key} = ${anyOf(keys)}`;

export const deleteReports = (projectId: number, keys: string[]): Statement =>
  sql`DELETE FROM ${report} WHERE ${withKeys(projectId, keys)}`;

export const addReport = (row: ReportRecord): Statement[] =>
  insertRows(tableOf(ReportRecord), [row]);

export const endReports = (
  project_id: number,
  keys: string[],
  ended_by: ReportRecord['ended_by'],
): Statement[] =>
  updateRows(
    tableOf(ReportRecord),
    keys.map((key) => ({ project_id, key, ended_by })),
    ['ended_by'],
  );
