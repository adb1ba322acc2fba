import { addSeconds, type Instant } from '../../common/time.js';
import { LIMITS } from '../../protocol/limits.js';
import { readClock } from '../../store/project-head.js';
import {
  and,
  computed,
  empty,
  literal,
  replanned,
  select,
  sql,
  type Fragment,
  type Queryable,
} from '../../store/sql.js';
import { tableOf } from '../../store/tables.js';
import type { Stretch } from '../files.answers.js';
import { StretchRecord } from '../files.entities.js';
import type { HistoryInput } from '../files.inputs.js';
import { startsOf, type Anchors } from '../patterns/anchors.js';
import type { NearbyReservation } from './nearby.queries.js';
import { readReservations, RESERVATION } from './reservation-rows.js';
import { inProjectBy } from './stretch-indexes.js';

const stretch = tableOf(StretchRecord);
const { project_id, id, expires_at, from_at, from_seq } = stretch;

const UNTIL = sql`least(${stretch.ended_at}, ${expires_at})`;

/** In the index holds_by_length, a stretch of class n lasts at most eⁿ ms, or in the last any time. */
const LAST_CLASS = 21;
const LENGTH_CLASS = sql`
  least(ceil(ln(greatest(date_part('epoch', ${UNTIL} - ${from_at}) * 1000, 1))), ${literal(LAST_CLASS)})`;
/** The index holds_by_block tells when a block of this many ids first had a stretch. */
const BLOCK = literal(256);
/** With more than this many pages of matches, going through the ids is quicker than sorting. */
const PAGES_SORTED = 5;

/** Not knowing a limit, the planner goes along an index, whatever its statistics say. */
const first = (count: number | null): Fragment => sql`LIMIT (SELECT ${count}::integer)`;

/**
 * The stretches that had begun by `until` and not ended by `since`, in no order. One of a known
 * length can only have begun so long before `since`, so each class is one range of the index.
 */
export function stretchesBetween(
  projectId: number,
  since: Instant | undefined,
  until: Instant | undefined,
  most: number | null = null,
  condition: Fragment = empty,
): Fragment {
  const earliest = sql`
    CASE WHEN class = ${literal(LAST_CLASS)} THEN '-infinity'
         ELSE ${since}::timestamptz - (exp(class) + 1) * interval '1 millisecond' END`;
  return sql`
    SELECT found.* FROM unnest(ARRAY(SELECT generate_series(0, ${literal(LAST_CLASS)}))::float8[]) AS class, LATERAL (
      SELECT * FROM ${stretch} WHERE ${inProjectBy('holds_by_length', projectId)} AND ${LENGTH_CLASS} = class
        ${since ? sql`AND ${from_at} >= ${earliest}` : empty}
        ${and(UNTIL, '>', since)} ${and(from_at, '<=', until)} ${condition} ORDER BY ${from_at} ${first(most)}
    ) found ${first(most)}`;
}

/** Turns back what is `live` by a span of time, as the caller's clock may not be the database's. */
export async function turnedBack(
  db: Queryable,
  projectId: number,
  live: NearbyReservation[],
  milliseconds: number | undefined,
): Promise<NearbyReservation[]> {
  if (!milliseconds) return live;
  const now = await readClock(db);
  const then = addSeconds(now, -milliseconds / 1000);
  const over = stretchesBetween(projectId, then, then, LIMITS.msAgoEnded, and(UNTIL, '<=', now));
  const past = await readReservations(
    db,
    replanned(sql`SELECT ${RESERVATION} FROM (${over}) past ORDER BY ${id}`),
  );
  const changed = new Set(past.map((reservation) => reservation.id));
  return [...past, ...live.filter((each) => each.created_at <= then && !changed.has(each.id))];
}

/** No reservation with a higher id had a stretch by this time. It holds even if the clock went back. */
function lastIdBy(projectId: number, time: Instant): Fragment {
  return sql`(
    SELECT (block + 1) * ${BLOCK}
    FROM generate_series((SELECT max(${id}) FROM ${stretch} WHERE ${project_id} = ${projectId}) / ${BLOCK}, 0, -1) AS block
    WHERE (
      SELECT ${from_at} FROM ${stretch} WHERE ${inProjectBy('holds_by_block', projectId)} AND ${id} / ${BLOCK} = block ORDER BY 1 LIMIT 1
    ) <= ${time} LIMIT 1)`;
}

export type PlacedStretch = Stretch & Pick<StretchRecord, 'from_seq'>;

export interface HistoryFilter extends Pick<HistoryInput, 'since' | 'until'> {
  /** Only stretches that could overlap a pattern with these anchors. */
  near?: Anchors;
  /** The last of the page before. */
  after?: PlacedStretch;
  limit: number;
}

const agrees = (column: Fragment, anchor: string): Fragment =>
  sql`AND (${column} = ANY(${startsOf(anchor)}) OR starts_with(${column}, ${anchor}))`;

/** Newest reservation first. A few matches are found by time and sorted, and many by going through the ids. */
export async function listStretches(
  db: Queryable,
  projectId: number,
  { since, until, near, after, limit }: HistoryFilter,
): Promise<PlacedStretch[]> {
  const isWanted = sql`
    ${near ? sql`${agrees(stretch.prefix, near.prefix)} ${agrees(stretch.suffix, near.suffix)}` : empty}
    ${after ? sql`AND (${id}, ${from_seq}) < (${after.id}, ${after.from_seq})` : empty}`;
  const most = PAGES_SORTED * limit;
  const page = sql`ORDER BY ${id} DESC, ${from_seq} DESC ${first(limit)}`;
  const areFew = sql`(SELECT count(*) FROM matches) < ${most}`;
  const end = computed<Pick<Stretch, 'until'>>`${UNTIL} AS until`;
  const ending = select(stretch.ended_by, stretch.forced_by, stretch.forced_reason);
  const rows = await readReservations(
    db,
    replanned(sql`
      WITH matches AS MATERIALIZED (${stretchesBetween(projectId, since, until, most, isWanted)})
      SELECT ${RESERVATION}, ${select(from_seq, from_at.as('from'))}, ${end}, ${ending} FROM (
        SELECT * FROM matches WHERE ${areFew}
        UNION ALL (
          SELECT * FROM ${stretch} WHERE NOT ${areFew} AND ${project_id} = ${projectId}
            ${and(id, '<', until && lastIdBy(projectId, until))}
            ${and(UNTIL, '>', since)} ${and(from_at, '<=', until)} ${isWanted} ${page})
      ) found ${page}`),
  );
  return rows.map(({ forced_by, forced_reason, ...rest }) => ({
    ...rest,
    ...(forced_by !== null && { forced: { agent_name: forced_by, reason: forced_reason } }),
  }));
}
