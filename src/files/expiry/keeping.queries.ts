import { activityOf } from '../../agents/activity.queries.js';
import type { Instant } from '../../core/time.js';
import { literal, replanned, select, sql } from '../../store/sql.js';
import type { Fragment, Queryable } from '../../store/sql.js';
import { tableOf } from '../../store/tables.js';
import { StretchRecord } from '../files.entities.js';
import { readReservations, RESERVATION } from '../reservations/reservation-rows.js';
import { LEAD_SECONDS, type EndingReservation } from './keeping.rules.js';

const stretch = tableOf(StretchRecord, 'stretch');
const { project_id, id, expires_at, from_at } = stretch;

/** Two sweeps, so that the shortest reservation is seen in time. */
const LEAST_LEAD = sql`interval '2 seconds'`;

/** The live reservations of working agents that are about to end. */
const endingAt = (now: Fragment): Fragment => sql`
  FROM ${stretch} WHERE ${stretch.ended_by} IS NULL
    AND ${expires_at} > ${now} AND ${expires_at} <= ${now} + ${literal(LEAD_SECONDS)} * interval '1 second'
    AND ${expires_at} - ${now} <= greatest(${now} - ${from_at}, ${LEAST_LEAD})
    AND ${activityOf(project_id, stretch.agent_name)} = 'working'`;

export async function findProjectsWithEnding(db: Queryable): Promise<number[]> {
  const rows = await db.rows(
    replanned(sql`SELECT DISTINCT ${select(project_id)} ${endingAt(sql`statement_timestamp()`)}`),
  );
  return rows.map((row) => row.project_id);
}

export function findEndingReservations(
  db: Queryable,
  projectId: number,
  { now, afterId, limit }: { now: Instant; afterId: number; limit: number },
): Promise<EndingReservation[]> {
  return readReservations(
    db,
    replanned(sql`
      SELECT ${RESERVATION}, ${select(from_at)} ${endingAt(sql`${now}::timestamptz`)}
        AND ${project_id} = ${projectId} AND ${id} > ${afterId} ORDER BY ${id} LIMIT ${limit}`),
  );
}
