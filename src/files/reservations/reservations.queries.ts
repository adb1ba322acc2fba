import type { Spelling } from '../../agents/agents.queries.js';
import type { Instant } from '../../common/time.js';
import {
  and,
  andIn,
  replanned,
  select,
  sql,
  type Fragment,
  type Queryable,
} from '../../store/sql.js';
import { tableOf } from '../../store/tables.js';
import type { Reservation } from '../files.answers.js';
import { ReservationCount, StretchRecord } from '../files.entities.js';
import type { Anchors } from '../patterns/anchors.js';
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
  now: Instant,
  which: { agentName: string } | 'globs',
): Promise<Pick<Reservation, 'agent_name' | 'path'>[]> {
  const condition =
    which === 'globs' ? sql`${path} ~ '[*?[{]'` : sql`${agent_name} = ${which.agentName}`;
  return db.rows(
    replanned(sql`
      SELECT ${select(agent_name, path)} FROM ${stretch}
      WHERE ${project_id} = ${projectId} AND ${OPEN} AND ${expires_at} > ${now} AND ${condition} ORDER BY ${id}`),
  );
}

/** Whether a reservation of one of these keys is live, and not this agent's. */
export function isAnyKeyHeld(projectId: number, keys: Fragment, notBy: Fragment): Fragment {
  return sql`EXISTS (
    SELECT FROM unnest(${keys}) AS wanted_key, LATERAL (
      SELECT FROM ${stretch} WHERE ${inProjectBy('holds_by_key', projectId)} AND ${stretch.path_key} = wanted_key
        AND ${OPEN} AND ${agent_name} IS DISTINCT FROM ${notBy} AND ${stretch.is_file} IS NULL
        AND (${expires_at} > statement_timestamp()) IS TRUE LIMIT 1
    ) held)`;
}

export type AnchoredReservation = Pick<
  StretchRecord,
  'id' | 'agent_name' | 'path' | 'is_file' | 'exclusive'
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
      SELECT ${select(id, agent_name, path, stretch.is_file, exclusive, stretch.prefix, stretch.suffix)} FROM ${stretch}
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
      WHERE ${project_id} = ${projectId} AND ${OPEN} AND ${expires_at} <= ${now}
      ORDER BY ${expires_at}, ${id} LIMIT ${limit}`),
  );
}

export async function findProjectsWithOverdue(db: Queryable): Promise<number[]> {
  const rows = await db.rows(
    replanned(sql`
      SELECT DISTINCT ${select(project_id)} FROM ${stretch}
      WHERE ${OPEN} AND ${expires_at} <= statement_timestamp()`),
  );
  return rows.map((row) => row.project_id);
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
