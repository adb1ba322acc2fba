import type { Spelling } from '../../agents/agents.queries.js';
import type { Instant } from '../../common/time.js';
import {
  and,
  andIn,
  type Fragment,
  type Queryable,
  replanned,
  select,
  sql,
} from '../../store/sql.js';
import { tableOf } from '../../store/tables.js';
import type { Reservation } from '../files.answers.js';
import { ReservationCount, StretchRecord } from '../files.entities.js';
import type { Anchors } from '../patterns/anchors.js';
import { storedPattern } from '../patterns/pattern.js';
import { stretchesBetween } from './history.queries.js';
import { readReservations, RESERVATION } from './reservation-rows.js';
import { inProjectBy } from './stretch-indexes.js';

const stretch = tableOf(StretchRecord);
const { project_id, id, agent_name, path, exclusive, expires_at, ended_by } = stretch;

/** An open reservation has no end in the log. It is live until it expires, and overdue after that. */
const OPEN = sql`${ended_by} IS NULL`;

/** The live reservations' paths: one agent's, or everyone's that have a wildcard or braces. */
export function listLivePaths(
  db: Queryable,
  projectId: number,
  now: Instant | undefined,
  which: { agentName: Spelling } | 'globs',
): Promise<Pick<Reservation, 'agent_name' | 'path'>[]> {
  const condition =
    which === 'globs' ? sql`${path} ~ '[*?[{]'` : sql`${agent_name} = ${which.agentName}`;
  return db.rows(
    replanned(sql`
      SELECT ${select(agent_name, path)} FROM ${stretch}
      WHERE ${project_id} = ${projectId} AND ${OPEN} AND ${expires_at} > ${now ?? sql`statement_timestamp()`} AND ${condition} ORDER BY ${id}`),
  );
}

/**
 * Encodes a reservation's path as one letter and its key: `f` for a file, `p` for a pattern. A capital letter
 * means that only an exclusive reservation of that path blocks the task.
 */
export function obstacleOf(
  { path, is_file }: Pick<Reservation, 'path' | 'is_file'>,
  toExclusive: boolean,
): string {
  const kind = is_file ? 'f' : 'p';
  return (toExclusive ? kind : kind.toUpperCase()) + storedPattern(path).key;
}

/** Selects an obstacle for each of an array of patterns' keys. */
export const obstaclesOfKeys = (keys: Fragment, toExclusive: Fragment): Fragment =>
  sql`SELECT CASE WHEN ${toExclusive} THEN 'p' ELSE 'P' END || unnest(${keys})`;

/** The first of these obstacles that an agent other than this one holds now, or NULL. A pattern covers the file of its name too. */
export function firstHeld(
  projectId: number,
  obstacles: Fragment,
  notBy: string | undefined,
): Fragment {
  const isInWay = sql`(${stretch.is_file} IS NULL OR lower(left(wanted, 1)) = 'f') AND (${stretch.exclusive} AND ${stretch.turn_scope} IS DISTINCT FROM 'checkout' OR left(wanted, 1) IN ('f', 'p'))`;
  return sql`(
    SELECT wanted FROM (${obstacles}) given (wanted), LATERAL (
      SELECT FROM ${stretch} WHERE ${inProjectBy('holds_by_key', projectId)} AND ${stretch.path_key} = substr(wanted, 2)
        AND ${OPEN} AND ${agent_name} IS DISTINCT FROM ${notBy ?? null} AND ${isInWay}
        AND (${expires_at} > statement_timestamp()) IS TRUE LIMIT 1
    ) held LIMIT 1)`;
}

/** The receiver's live shared reservations of the paths in a page of the giver's. */
export function listSharedWith(
  db: Queryable,
  projectId: number,
  {
    giver,
    receiver,
    afterId,
    limit,
    now,
  }: { giver: string; receiver: string; afterId: number; limit: number; now: Instant },
): Promise<Reservation[]> {
  const liveOf = (name: string): Fragment =>
    sql`${OPEN} AND ${agent_name} = ${name} AND ${expires_at} > ${now}`;
  return readReservations(
    db,
    replanned(sql`
      SELECT ${RESERVATION} FROM (
        SELECT ${stretch.path_key} FROM ${stretch} WHERE ${project_id} = ${projectId} AND ${liveOf(giver)} AND ${id} > ${afterId}
        ORDER BY ${id} LIMIT ${limit}
      ) given (given_key), LATERAL (
        SELECT * FROM ${stretch} WHERE ${inProjectBy('holds_by_key', projectId)} AND ${stretch.path_key} = given_key
          AND ${liveOf(receiver)} AND NOT ${exclusive} OFFSET 0) shared`),
  );
}

export type AnchoredReservation = Pick<
  StretchRecord,
  'id' | 'agent_name' | 'path' | 'is_file' | 'exclusive' | 'turn_scope'
> &
  Anchors;

/** The open reservations, in the order of their prefixes. */
export function listOpenAnchors(
  db: Queryable,
  projectId: number,
  limit: number,
): Promise<AnchoredReservation[]> {
  return db.rows(
    replanned(sql`
      SELECT ${select(id, agent_name, path, stretch.is_file, exclusive, stretch.turn_scope, stretch.prefix, stretch.suffix)} FROM ${stretch}
      WHERE ${project_id} = ${projectId} AND ${OPEN} ORDER BY ${stretch.prefix}, ${id} LIMIT ${limit}`),
  );
}

export interface ReservationFilter {
  agentName?: Spelling;
  ids?: number[];
  taskId?: number;
  afterId?: number;
  limit?: number;
  /** A command's clock; by default the database's. */
  now?: Instant;
  /** A time in the past, in place of now. */
  asOf?: Instant;
}

export function listLiveReservations(
  db: Queryable,
  projectId: number,
  { agentName, ids, taskId, afterId, limit, now, asOf }: ReservationFilter,
): Promise<Reservation[]> {
  const live = asOf
    ? sql`(${stretchesBetween(projectId, asOf, asOf)}) past WHERE true`
    : sql`${stretch} WHERE ${project_id} = ${projectId} AND ${OPEN}
        AND ${expires_at} > ${now ?? sql`statement_timestamp()`}`;
  return readReservations(
    db,
    replanned(sql`
      SELECT ${RESERVATION} FROM ${live}
        ${and(agent_name, '=', agentName)} ${andIn(id, ids)} ${and(stretch.task_id, '=', taskId)} ${and(id, '>', afterId)}
      ORDER BY ${id} LIMIT ${limit ?? null}`),
  );
}

/** The live reservations of each of these agents in turn. */
export function listReservationsOf(
  db: Queryable,
  projectId: number,
  { agentNames, now, limit }: { agentNames: string[]; now: Instant; limit: number },
): Promise<Reservation[]> {
  return readReservations(
    db,
    sql`
    SELECT ${RESERVATION} FROM unnest(${agentNames}::text[]) WITH ORDINALITY AS wanted (name, place), LATERAL (
      SELECT * FROM ${stretch}
      WHERE ${project_id} = ${projectId} AND ${OPEN} AND ${agent_name} = wanted.name AND ${expires_at} > ${now}
      ORDER BY ${id} LIMIT ${limit}
    ) held ORDER BY place, ${id} LIMIT ${limit}`,
  );
}

export function findOverdueReservations(
  db: Queryable,
  projectId: number,
  now: Instant,
  limit: number,
): Promise<Reservation[]> {
  return readReservations(
    db,
    replanned(sql`
      SELECT ${RESERVATION} FROM ${stretch}
      WHERE ${inProjectBy('holds_by_expiry', projectId)} AND ${OPEN} AND ${expires_at} <= ${now}
      ORDER BY ${expires_at}, ${id} LIMIT ${limit}`),
  );
}

const count = tableOf(ReservationCount);

export async function countOpenReservations(db: Queryable, projectId: number): Promise<number> {
  const [row] = await db.rows(
    sql`SELECT ${select(count.open)} FROM ${count} WHERE ${count.project_id} = ${projectId}`,
  );
  return row?.open ?? 0;
}

/** For each of these paths, the agent's last reservation of it, if that ended by expiry. */
export function findExpiredReservations(
  db: Queryable,
  projectId: number,
  agentName: string,
  keys: string[],
): Promise<Reservation[]> {
  return readReservations(
    db,
    sql`
    SELECT ${RESERVATION} FROM unnest(${keys}::text[]) AS key, LATERAL (
      SELECT * FROM ${stretch}
      WHERE ${project_id} = ${projectId} AND ${stretch.path_key} = key AND ${agent_name} = ${agentName}
        AND ${stretch.ended_at} IS NOT NULL
      ORDER BY ${stretch.from_seq} DESC LIMIT 1
    ) past WHERE ${ended_by} = 'expired'`,
  );
}
