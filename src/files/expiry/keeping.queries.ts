import { ActivityRecord } from '../../agents/agents.entities.js';
import type { Instant } from '../../common/time.js';
import { IN_TURN } from '../../protocol/activity.js';
import { computed, literal, select, sql, type Fragment, type Queryable } from '../../store/sql.js';
import { tableOf } from '../../store/tables.js';
import { StretchRecord } from '../files.entities.js';
import { readReservations, RESERVATION } from '../reservations/reservation-rows.js';
import { inProjectBy } from '../reservations/stretch-indexes.js';
import {
  LEAST_LEAD_SECONDS,
  LONG_LEAD_SECONDS,
  SHORT_LEAD_SECONDS,
  type EndingReservation,
} from './keeping.rules.js';

const stretch = tableOf(StretchRecord, 'stretch');
const { project_id, id, expires_at, from_at } = stretch;

const doing = tableOf(ActivityRecord, 'doing');

const seconds = (count: number): Fragment => sql`${literal(count)} * interval '1 second'`;

const LENGTH = sql`(${expires_at} - ${from_at})`;
const RENEWAL_AT = sql`date_trunc('milliseconds', ${expires_at} - least(${seconds(LONG_LEAD_SECONDS)},
  greatest(${LENGTH} / 10, least(${LENGTH} / 2, ${seconds(SHORT_LEAD_SECONDS)}), ${seconds(LEAST_LEAD_SECONDS)})))`;

/** The open reservations of the agents that have been working since then. */
const ofWorking = (projectId: number, since: Instant): Fragment => sql`
  FROM (
    SELECT stretch.* FROM ${doing}, LATERAL (
      SELECT * FROM ${stretch} WHERE ${project_id} = ${projectId} AND ${stretch.ended_by} IS NULL
        AND ${stretch.agent_name} = ${doing.agent_name} OFFSET 0) stretch
    WHERE ${doing.project_id} = ${projectId} AND ${doing.activity} = ANY(${IN_TURN}) AND ${doing.until} > ${since}
  ) stretch`;

interface NextEnds {
  expires_at: Instant | null;
  /** The next that is still to come. */
  renewal_at: Instant | null;
  /** Whether any is to be renewed now. */
  is_ending: boolean | null;
}

export async function findNextEnds(
  db: Queryable,
  projectId: number,
  now: Instant,
): Promise<NextEnds> {
  const ends = computed<NextEnds>`
    (SELECT min(${expires_at}) FROM ${stretch}
     WHERE ${inProjectBy('holds_by_expiry', projectId)} AND ${stretch.ended_by} IS NULL) AS expires_at,
    min(${RENEWAL_AT}) FILTER (WHERE ${RENEWAL_AT} > ${now}) AS renewal_at, bool_or(${RENEWAL_AT} <= ${now}) AS is_ending`;
  return (await db.rows(sql`SELECT ${ends} ${ofWorking(projectId, now)}`))[0]!;
}

/** The reservations of working agents that are about to end, or that ran out after `since`. */
export function findEndingReservations(
  db: Queryable,
  projectId: number,
  { now, since, afterId, limit }: { now: Instant; since: Instant; afterId: number; limit: number },
): Promise<EndingReservation[]> {
  return readReservations(
    db,
    sql`
      SELECT ${RESERVATION}, ${select(from_at)} ${ofWorking(projectId, since)}
      WHERE ${expires_at} > ${since} AND ${RENEWAL_AT} <= ${now} AND ${id} > ${afterId} ORDER BY ${id} LIMIT ${limit}`,
  );
}
