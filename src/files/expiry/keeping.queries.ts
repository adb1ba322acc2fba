import { activityOf } from '../../agents/activity.queries.js';
import type { Instant } from '../../common/time.js';
import { literal, replanned, select, sql, type Fragment, type Queryable } from '../../store/sql.js';
import { tableOf } from '../../store/tables.js';
import { StretchRecord } from '../files.entities.js';
import { readReservations, RESERVATION } from '../reservations/reservation-rows.js';
import { LONG_LEAD_SECONDS, SHORT_LEAD_SECONDS, type EndingReservation } from './keeping.rules.js';

const stretch = tableOf(StretchRecord, 'stretch');
const { project_id, id, expires_at, from_at } = stretch;

/** Two sweeps, so that the shortest reservation is seen in time. */
const LEAST_LEAD_SECONDS = 2;

const seconds = (count: number): Fragment => sql`${literal(count)} * interval '1 second'`;

/** The reservations of working agents that are about to end, or that ran out after `since`. */
const endingAt = (now: Fragment, since = now): Fragment => sql`
  FROM ${stretch} WHERE ${stretch.ended_by} IS NULL
    AND ${expires_at} > ${since} AND ${expires_at} <= ${now} + ${seconds(LONG_LEAD_SECONDS)}
    AND ${expires_at} - ${now} <= greatest((${expires_at} - ${from_at}) / 10,
      least(${now} - ${from_at}, ${seconds(SHORT_LEAD_SECONDS)}), ${seconds(LEAST_LEAD_SECONDS)})
    AND ${activityOf(project_id, stretch.agent_name, since)} = 'working'`;

export async function findProjectsWithEnding(db: Queryable): Promise<number[]> {
  const rows = await db.rows(
    replanned(sql`SELECT DISTINCT ${select(project_id)} ${endingAt(sql`statement_timestamp()`)}`),
  );
  return rows.map((row) => row.project_id);
}

export function findEndingReservations(
  db: Queryable,
  projectId: number,
  { now, since, afterId, limit }: { now: Instant; since: Instant; afterId: number; limit: number },
): Promise<EndingReservation[]> {
  return readReservations(
    db,
    replanned(sql`
      SELECT ${RESERVATION}, ${select(from_at)} ${endingAt(sql`${now}::timestamptz`, sql`${since}::timestamptz`)}
        AND ${project_id} = ${projectId} AND ${id} > ${afterId} ORDER BY ${id} LIMIT ${limit}`),
  );
}
