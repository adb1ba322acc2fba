import { unique } from '../../core/collections.js';
import { computed, empty, literal, select, sql } from '../../store/sql.js';
import type { Fragment, Queryable } from '../../store/sql.js';
import { tableOf } from '../../store/tables.js';
import type { Reservation } from '../files.answers.js';
import { StretchRecord } from '../files.entities.js';
import { AFTER_ALL, startsOf, type Anchors } from '../patterns/anchors.js';

/** A search for overlaps can find every reservation of a project, so it reads only this much of reasons. */
const REASON_BYTES = 1024 * 1024;

/** A reservation whose reason may not have been read: `withReasons` makes it whole. */
export type NearbyReservation = Omit<Reservation, 'reason'> & Partial<Reservation>;

const stretch = tableOf(StretchRecord);
const { project_id, id, from_seq, prefix, suffix, reason, expires_at } = stretch;

const BEFORE_REASON = select(id, stretch.agent_name, stretch.path, stretch.exclusive);
const TIMES = select(stretch.created_at, expires_at);

const beginsWithStart = (column: Fragment): Fragment =>
  sql`${column} >= start AND ${column} < start || ${literal(AFTER_ALL)}`;

/** Leaves out the anchors that the one before them covers. */
const widest = (anchors: string[]): string[] =>
  anchors.sort().filter((anchor, index) => index === 0 || !anchor.startsWith(anchors[index - 1]!));

function selectByAnchors(projectId: number, wanted: Anchors[]): Fragment {
  const prefixes = widest(unique(wanted.map((anchors) => anchors.prefix)));
  const suffixes = widest(unique(wanted.map((anchors) => anchors.suffix)));
  const shorterPrefixes = unique(wanted.flatMap((anchors) => startsOf(anchors.prefix))).slice(1);
  const shorterSuffixes = unique(wanted.flatMap((anchors) => startsOf(anchors.suffix)));
  const suffixAgrees = sql`(${suffix} = ANY(${shorterSuffixes}) OR ${suffix} ^@ ANY(${suffixes}))`;
  // Only the index of anchors has the "+ 0", and OFFSET 0 makes each value a probe of it.
  const forEach = (starts: string[], condition: Fragment): Fragment => sql`
    SELECT found.* FROM unnest(${starts}::text[]) AS start, LATERAL (
      SELECT ${BEFORE_REASON}, ${TIMES}, ${from_seq}, octet_length(${reason}) AS reason_bytes FROM ${stretch}
      WHERE ${project_id} + 0 = ${projectId} AND ${stretch.ended_at} IS NULL AND ${condition} OFFSET 0
    ) found`;
  return sql`
    ${forEach(prefixes, sql`${beginsWithStart(prefix)} AND ${suffixAgrees}`)}
    UNION ${forEach(shorterPrefixes, sql`${prefix} = start AND ${suffixAgrees}`)}
    UNION ${forEach(suffixes, sql`${prefix} = '' AND ${beginsWithStart(suffix)}`)}
    UNION ${forEach(shorterSuffixes, sql`${prefix} = '' AND ${suffix} = start`)}`;
}

/**
 * The open reservations whose anchors agree with any of these, by id. Only they can overlap, and the
 * index finds them however many others there are.
 */
export async function findNearbyReservations(
  db: Queryable,
  projectId: number,
  wanted: Anchors[],
  only: 'open' | 'live' = 'open',
): Promise<NearbyReservation[]> {
  const someReasons = computed<Pick<Reservation, 'reason'> & { has_reason: boolean }>`
    CASE WHEN reason_bytes IS NOT NULL AND sum(reason_bytes) OVER (ORDER BY ${id}) <= ${literal(REASON_BYTES)} THEN (
      SELECT ${reason} FROM ${stretch}
      WHERE ${project_id} = ${projectId} AND ${id} = nearby.${id} AND ${from_seq} = nearby.${from_seq}
    ) END AS ${reason}, reason_bytes IS NOT NULL AS has_reason`;
  const rows = await db.rows(sql`
    SELECT ${BEFORE_REASON}, ${someReasons}, ${TIMES} FROM (${selectByAnchors(projectId, wanted)}) nearby
    ${only === 'live' ? sql`WHERE ${expires_at} > statement_timestamp()` : empty} ORDER BY ${id}`);
  return rows.map(({ has_reason, ...row }) =>
    has_reason && row.reason === null ? { ...row, reason: undefined } : row,
  );
}

const isWhole = (reservation: NearbyReservation): reservation is Reservation =>
  reservation.reason !== undefined;

/** Reads the reasons that are missing, which is seldom any. */
export async function withReasons(
  db: Queryable,
  projectId: number,
  reservations: NearbyReservation[],
): Promise<Reservation[]> {
  if (reservations.every(isWhole)) return reservations;
  const ids = reservations.map((reservation) => reservation.id);
  const rows = await db.rows(sql`
    SELECT latest.* FROM unnest(${ids}::bigint[]) WITH ORDINALITY AS wanted (wanted_id, position), LATERAL (
      SELECT ${select(reason)} FROM ${stretch} WHERE ${project_id} = ${projectId} AND ${id} = wanted_id
      ORDER BY ${from_seq} DESC LIMIT 1
    ) latest ORDER BY position`);
  return reservations.map((reservation, index) => ({ ...reservation, ...rows[index]! }));
}
