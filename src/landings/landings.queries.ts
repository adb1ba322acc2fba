import type { Instant } from '../common/time.js';
import { LIMITS } from '../protocol/limits.js';
import {
  and,
  computed,
  type Fragment,
  join,
  literal,
  type Queryable,
  select,
  sql,
  type Statement,
} from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import { ENDINGS, type Landing, STEPS } from './landings.answers.js';
import { LandingLease, LandingRecord } from './landings.entities.js';

const landing = tableOf(LandingRecord, 'landing');
const lease = tableOf(LandingLease, 'lease');

const LANDING = select(
  landing.id,
  landing.agent_name,
  landing.target,
  landing.branch,
  landing.commit,
  landing.task_ids,
  landing.host,
  landing.clone,
  landing.detached,
  landing.state,
  landing.base,
  landing.candidate,
  landing.published,
  landing.files,
  landing.detail,
  landing.joined_at,
  landing.updated_at,
);

/** It matches the index landings_in_line. */
const inLine = (projectId: number): Fragment =>
  sql`${landing.project_id} + 0 = ${projectId} AND ${landing.state} IN (${join(STEPS.map(literal))})`;

const SEEN_AT = sql`coalesce((
  SELECT ${lease.seen_at} FROM ${lease} WHERE ${lease.project_id} = ${landing.project_id} AND ${lease.id} = ${landing.id}), ${landing.joined_at})`;

/** The landings whose landers are alive, the first first. */
export const listLine = (db: Queryable, projectId: number, target?: string): Promise<Landing[]> =>
  db.rows(sql`
    SELECT ${LANDING} FROM ${landing} WHERE ${inLine(projectId)} ${and(landing.target, '=', target)}
      AND ${SEEN_AT} > statement_timestamp() - ${literal(LIMITS.landerSeconds)} * interval '1 second' ORDER BY ${landing.id}`);

/** All that have not ended. */
export const listUnended = (
  db: Queryable,
  projectId: number,
): Promise<(Landing & { seen_at: Instant })[]> =>
  db.rows(
    sql`SELECT ${LANDING}, ${computed<{ seen_at: Instant }>`${SEEN_AT} AS seen_at`} FROM ${landing} WHERE ${inLine(projectId)}`,
  );

export const listEnded = (
  db: Queryable,
  projectId: number,
  limit: number,
  target?: string,
): Promise<Landing[]> =>
  db.rows(sql`
    SELECT ${LANDING} FROM ${landing} WHERE ${landing.project_id} = ${projectId} ${and(landing.target, '=', target)}
      AND ${landing.state} IN (${join(ENDINGS.map(literal))}) ORDER BY ${landing.id} DESC LIMIT ${limit}`);

export async function findLanding(
  db: Queryable,
  projectId: number,
  id: number,
): Promise<Landing | undefined> {
  const [found] = await db.rows(
    sql`SELECT ${LANDING} FROM ${landing} WHERE ${landing.project_id} = ${projectId} AND ${landing.id} = ${id}`,
  );
  return found;
}

export const renewLease = (projectId: number, id: number): Statement => sql`
  INSERT INTO ${tableOf(LandingLease)} SELECT ${landing.project_id}, ${landing.id}, statement_timestamp() FROM ${landing}
  WHERE ${inLine(projectId)} AND ${landing.id} = ${id}
  ON CONFLICT (project_id, id) DO UPDATE SET seen_at = excluded.seen_at`;

export const endLease = (projectId: number, id: number): Statement =>
  sql`DELETE FROM ${lease} WHERE ${lease.project_id} = ${projectId} AND ${lease.id} = ${id}`;
