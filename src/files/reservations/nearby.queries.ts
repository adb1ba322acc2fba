import { lastActiveOf } from '../../agents/agents.queries.js';
import { unique } from '../../common/collections.js';
import {
  computed,
  empty,
  literal,
  select,
  sql,
  textsOf,
  type Fragment,
  type Queryable,
} from '../../store/sql.js';
import { tableOf } from '../../store/tables.js';
import type { Conflict, Reservation } from '../files.answers.js';
import { StretchRecord } from '../files.entities.js';
import { AFTER_ALL, startsOf } from '../patterns/anchors.js';
import { possibleLandmarks, type PossibleLandmarks } from '../patterns/landmarks.js';
import type { Pattern } from '../patterns/pattern.js';
import { readReservations } from './reservation-rows.js';
import { inProjectBy } from './stretch-indexes.js';

/** A search for overlaps can find every reservation of a project, so it reads only this much of reasons. */
const REASON_BYTES = 1024 * 1024;
/** Trying more would take longer than comparing every reservation of a full project. */
const MOST_LANDMARKS = 50_000;

/** A reservation whose reason may not have been read: `withReasons` makes it whole. */
export type NearbyReservation = Omit<Reservation, 'reason'> &
  Partial<Reservation & Pick<Conflict, 'holder_last_active_at'>>;

const stretch = tableOf(StretchRecord);
const { project_id, id, from_seq, prefix, suffix, landmarks, reason, expires_at } = stretch;

const BEFORE_REASON = select(
  id,
  stretch.agent_name,
  stretch.path,
  stretch.is_file,
  stretch.exclusive,
);
const TIMES = select(stretch.created_at, expires_at, stretch.task_id, stretch.turn_scope);

const beginsWithStart = (column: Fragment): Fragment =>
  sql`${column} >= start AND ${column} < start || ${literal(AFTER_ALL)}`;

/** Leaves out the anchors that the one before them covers. */
const widest = (anchors: string[]): string[] =>
  anchors.sort().filter((anchor, index) => index === 0 || !anchor.startsWith(anchors[index - 1]!));

/** OFFSET 0 makes each value a probe of the index. */
const forEach = (starts: string[], condition: Fragment): Fragment => sql`
  SELECT found.* FROM ${textsOf(starts)} AS start, LATERAL (
    SELECT ${BEFORE_REASON}, ${TIMES}, ${from_seq}, octet_length(${reason}) AS reason_bytes FROM ${stretch}
    WHERE ${condition} OFFSET 0
  ) found`;

/** The landmarks that an overlapping reservation can have; nothing if any, or too many to try. */
function landmarksNear(wanted: Pattern[]): PossibleLandmarks | undefined {
  const [whole, starts] = [new Set<string>(), new Set<string>()];
  for (const alternative of wanted.flatMap(({ alternatives }) => alternatives)) {
    const possible = possibleLandmarks(alternative);
    if (!possible || whole.size + starts.size > MOST_LANDMARKS) return undefined;
    for (const each of possible.whole) whole.add(each);
    for (const each of possible.starts) starts.add(each);
  }
  return { whole: [...whole], starts: widest([...starts]) };
}

function selectCandidates(projectId: number, wanted: Pattern[]): Fragment {
  const prefixes = widest(unique(wanted.map((anchors) => anchors.prefix)));
  const suffixes = widest(unique(wanted.map((anchors) => anchors.suffix)));
  const shorterPrefixes = unique(wanted.flatMap((anchors) => startsOf(anchors.prefix))).slice(1);
  const shorterSuffixes = unique(wanted.flatMap((anchors) => startsOf(anchors.suffix)));
  const suffixAgrees = sql`(${suffix} IN (SELECT ${textsOf(shorterSuffixes)}) OR ${suffix} ^@ ANY(${suffixes}))`;
  const possible = landmarksNear(wanted);
  // Those with landmarks are found by them if that is possible, and else by their anchors too.
  const open = sql`${inProjectBy('holds_by_prefix', projectId)} AND ${stretch.ended_at} IS NULL AND (${landmarks} <> '') = is_marked`;
  const byAnchors = sql`
    SELECT found.* FROM unnest(${literal(possible ? '{f}' : '{f,t}')}::boolean[]) AS is_marked, LATERAL (
      ${forEach(prefixes, sql`${open} AND ${prefix} > '' AND ${beginsWithStart(prefix)} AND ${suffixAgrees}`)}
      UNION ${forEach(shorterPrefixes, sql`${open} AND ${prefix} = start AND ${suffixAgrees}`)}
      UNION ${forEach(suffixes, sql`${open} AND ${prefix} = '' AND ${beginsWithStart(suffix)}`)}
      UNION ${forEach(shorterSuffixes, sql`${open} AND ${prefix} = '' AND ${suffix} = start`)}
    ) found`;
  if (!possible) return byAnchors;
  const marked = sql`${inProjectBy('holds_by_landmarks', projectId)} AND ${landmarks} <> '' AND ${suffixAgrees}`;
  return sql`
    ${byAnchors}
    UNION ${forEach(possible.whole, sql`${marked} AND ${landmarks} = start`)}
    UNION ${forEach(possible.starts, sql`${marked} AND ${beginsWithStart(landmarks)}`)}`;
}

/**
 * The open reservations whose anchors and landmarks agree with any of these, by id. Only they can
 * overlap, and the indexes find them however many others there are.
 */
export async function findNearbyReservations(
  db: Queryable,
  projectId: number,
  wanted: Pattern[],
  only: 'open' | 'live' = 'open',
): Promise<NearbyReservation[]> {
  const lastActive = computed<Pick<Conflict, 'holder_last_active_at'>>`
    ${lastActiveOf(projectId, sql`nearby.${stretch.agent_name}`)} AS holder_last_active_at`;
  const someReasons = computed<Pick<Reservation, 'reason'> & { has_reason: boolean }>`
    CASE WHEN reason_bytes IS NOT NULL AND sum(reason_bytes) OVER (ORDER BY ${id}) <= ${literal(REASON_BYTES)} THEN (
      SELECT ${reason} FROM ${stretch}
      WHERE ${project_id} = ${projectId} AND ${id} = nearby.${id} AND ${from_seq} = nearby.${from_seq}
    ) END AS ${reason}, reason_bytes IS NOT NULL AS has_reason`;
  const rows = await readReservations(
    db,
    sql`
    SELECT ${BEFORE_REASON}, ${someReasons}, ${TIMES}, ${lastActive} FROM (${selectCandidates(projectId, wanted)}) nearby
    ${only === 'live' ? sql`WHERE ${expires_at} > statement_timestamp()` : empty} ORDER BY ${id}`,
  );
  return rows.map(({ has_reason, ...row }) =>
    has_reason && row.reason === null ? { ...row, reason: undefined } : row,
  );
}

const isWhole = ({ reason }: NearbyReservation): boolean => reason !== undefined;

function readReasons(
  db: Queryable,
  projectId: number,
  ids: number[],
): Promise<Pick<Reservation, 'reason'>[]> {
  return db.rows(sql`
    SELECT latest.* FROM unnest(${ids}::bigint[]) WITH ORDINALITY AS wanted (wanted_id, position), LATERAL (
      SELECT ${select(reason)} FROM ${stretch} WHERE ${project_id} = ${projectId} AND ${id} = wanted_id
      ORDER BY ${from_seq} DESC LIMIT 1
    ) latest ORDER BY position`);
}

/** Makes them plain reservations. It reads the reasons that are missing, which is seldom any. */
export async function withReasons(
  db: Queryable,
  projectId: number,
  nearby: NearbyReservation[],
): Promise<Reservation[]> {
  const ids = nearby.map((reservation) => reservation.id);
  const read = nearby.every(isWhole) ? nearby : await readReasons(db, projectId, ids);
  return nearby.map(({ holder_last_active_at, ...reservation }, index) => ({
    ...reservation,
    reason: read[index]!.reason ?? null,
  }));
}
