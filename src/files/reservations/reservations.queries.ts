import { unique } from '../../core/collections.js';
import type { Instant } from '../../core/time.js';
import { Parameters, type Sql } from '../../store/sql.js';
import type { Reservation, Stretch } from '../files.answers.js';
import type { HistoryInput } from '../files.inputs.js';
import { AFTER_ALL, startsOf, type Anchors } from '../patterns/anchors.js';

const COLUMNS = 'id, agent_name, path, exclusive, reason, created_at, expires_at';
const SHORT_COLUMNS = COLUMNS.replace(' reason,', '');

/** A search for overlaps can find every reservation of a project, so it reads only this much of reasons. */
const REASON_BYTES = 1024 * 1024;

/** A reservation whose reason may not have been read: `withReasons` makes it whole. */
export type NearbyReservation = Omit<Reservation, 'reason'> & Partial<Reservation>;

/** An open reservation has no end in the log. It is live until it expires, and lapsed after that. */
const OPEN = 'ended_by IS NULL';
/** A project's open reservations, said in a way that only the index of anchors can answer. */
const OPEN_BY_ANCHOR = `
  SELECT ${SHORT_COLUMNS}, from_seq, octet_length(reason) AS reason_bytes FROM agent_mail.holds
  WHERE project_id + 0 = $1 AND ended_at IS NULL`;
const UNTIL = 'least(ended_at, expires_at)';

/**
 * The open reservations whose anchors agree with any of these, by id. Only they can overlap, and the
 * index finds them however many others there are.
 */
export async function findNearbyReservations(
  sql: Sql,
  projectId: number,
  wanted: Anchors[],
  only: 'open' | 'live' = 'open',
): Promise<NearbyReservation[]> {
  const prefixes = unique(wanted.map(({ prefix }) => prefix));
  const suffixes = unique(wanted.map(({ suffix }) => suffix));
  const suffixAgrees = '(suffix = ANY($5) OR suffix ^@ ANY($4))';
  const startsWith = (column: string): string =>
    `${column} >= start AND ${column} < start || '${AFTER_ALL}'`;
  // OFFSET 0 makes each value a probe of the index, whatever the statistics say.
  const forEach = (list: string, condition: string): string =>
    `SELECT reservation.* FROM unnest(${list}::text[]) AS start, LATERAL (${OPEN_BY_ANCHOR} AND ${condition} OFFSET 0) reservation`;
  const text = `
    SELECT id, agent_name, path, exclusive,
           CASE WHEN reason_bytes IS NOT NULL AND sum(reason_bytes) OVER (ORDER BY id) <= ${REASON_BYTES} THEN (
             SELECT reason FROM agent_mail.holds
             WHERE project_id = $1 AND id = nearby.id AND from_seq = nearby.from_seq
           ) END AS reason,
           created_at, expires_at, reason_bytes
    FROM (
      ${forEach('$2', `${startsWith('prefix')} AND ${suffixAgrees}`)}
      UNION ${forEach('$3', `prefix = start AND ${suffixAgrees}`)}
      UNION ${forEach('$4', `prefix = '' AND ${startsWith('suffix')}`)}
      UNION ${forEach('$5', `prefix = '' AND suffix = start`)}
    ) nearby ${only === 'live' ? 'WHERE expires_at > statement_timestamp()' : ''} ORDER BY id`;
  const widest = (anchors: string[]): string[] =>
    anchors
      .sort()
      .filter((anchor, index) => index === 0 || !anchor.startsWith(anchors[index - 1]!));
  const rows = await sql.rows<Reservation & { reason_bytes: number | null }>({
    text,
    values: [
      projectId,
      widest(prefixes),
      unique(prefixes.flatMap(startsOf)).slice(1),
      widest(suffixes),
      unique(suffixes.flatMap(startsOf)),
    ],
  });
  return rows.map(
    ({ id, agent_name, path, exclusive, reason, created_at, expires_at, reason_bytes }) => ({
      id,
      agent_name,
      path,
      exclusive,
      reason: reason_bytes === null ? null : (reason ?? undefined),
      created_at,
      expires_at,
    }),
  );
}

const isWhole = (reservation: NearbyReservation): reservation is Reservation =>
  reservation.reason !== undefined;

/** Reads the reasons that are missing, which is seldom any. */
export async function withReasons(
  sql: Sql,
  projectId: number,
  reservations: NearbyReservation[],
): Promise<Reservation[]> {
  if (reservations.every(isWhole)) return reservations;
  const rows = await sql.rows<Pick<Reservation, 'reason'>>({
    text: `
      SELECT latest.reason FROM unnest($2::bigint[]) WITH ORDINALITY AS wanted (id, position), LATERAL (
        SELECT reason FROM agent_mail.holds WHERE project_id = $1 AND id = wanted.id
        ORDER BY from_seq DESC LIMIT 1
      ) latest ORDER BY position`,
    values: [projectId, reservations.map(({ id }) => id)],
  });
  return reservations.map((reservation, index) => ({
    ...reservation,
    reason: rows[index]!.reason,
  }));
}

/** The live reservations' paths: one agent's, or everyone's that have a wildcard or braces. */
export function listLivePaths(
  sql: Sql,
  projectId: number,
  now: Instant,
  which: { agentName: string } | 'globs',
): Promise<Pick<Reservation, 'agent_name' | 'path'>[]> {
  const [condition, value] =
    which === 'globs' ? ['path ~', '[*?[{]'] : ['agent_name =', which.agentName];
  return sql.rows({
    text: `
      SELECT agent_name, path FROM agent_mail.holds
      WHERE project_id = $1 AND ${OPEN} AND expires_at > $2 AND ${condition} $3 ORDER BY id`,
    values: [projectId, now, value],
    replan: true,
  });
}

export type AnchoredReservation = Pick<Reservation, 'id' | 'agent_name' | 'path' | 'exclusive'> &
  Anchors;

/** The open reservations, in the order of their prefixes. */
export function listOpenAnchors(
  sql: Sql,
  projectId: number,
  limit: number,
): Promise<AnchoredReservation[]> {
  return sql.rows({
    text: `
      SELECT id, agent_name, path, exclusive, prefix, suffix FROM agent_mail.holds
      WHERE project_id = $1 AND ${OPEN} ORDER BY prefix, id LIMIT $2`,
    values: [projectId, limit],
    replan: true,
  });
}

export interface ReservationFilter {
  agentName?: string;
  ids?: number[];
  afterId?: number;
  limit?: number;
  /** A command's clock; by default the database's. */
  now?: Instant;
  /** A time in the past, in place of now. */
  asOf?: Instant;
}

export function listLiveReservations(
  sql: Sql,
  projectId: number,
  { agentName, ids, afterId, limit, now, asOf }: ReservationFilter,
): Promise<Reservation[]> {
  const parameters = new Parameters();
  const project = parameters.add(projectId);
  const time = (asOf ?? now) ? parameters.add(asOf ?? now) : 'statement_timestamp()';
  const text = `
    SELECT ${COLUMNS} FROM agent_mail.holds
    WHERE project_id = ${project}
      AND ${asOf ? `from_at <= ${time} AND ${UNTIL}` : `${OPEN} AND expires_at`} > ${time}
      ${parameters.and('agent_name =', agentName)} ${parameters.andIn('id', ids)} ${parameters.and('id >', afterId)}
    ORDER BY id LIMIT ${parameters.add(limit ?? null)}`;
  return sql.rows({ text, values: parameters.values, replan: true });
}

export function findLapsedReservations(
  sql: Sql,
  projectId: number,
  now: Instant,
  limit: number,
): Promise<Reservation[]> {
  return sql.rows({
    text: `SELECT ${COLUMNS} FROM agent_mail.holds WHERE project_id = $1 AND ${OPEN} AND expires_at <= $2 ORDER BY expires_at, id LIMIT $3`,
    values: [projectId, now, limit],
    replan: true,
  });
}

export async function findProjectsWithLapsed(sql: Sql): Promise<number[]> {
  const text = `SELECT DISTINCT project_id FROM agent_mail.holds WHERE ${OPEN} AND expires_at <= statement_timestamp()`;
  return (await sql.rows<{ project_id: number }>({ text })).map(({ project_id }) => project_id);
}

export async function countOpenReservations(sql: Sql, projectId: number): Promise<number> {
  const text = 'SELECT open FROM agent_mail.hold_counts WHERE project_id = $1';
  return (await sql.rows<{ open: number }>({ text, values: [projectId] }))[0]?.open ?? 0;
}

/** For each of these paths, the agent's last reservation of it, if that ended by expiry. */
export function findExpiredReservations(
  sql: Sql,
  projectId: number,
  agentName: string,
  keys: string[],
): Promise<Reservation[]> {
  const text = `
    SELECT ${COLUMNS} FROM unnest($3::text[]) AS key, LATERAL (
      SELECT * FROM agent_mail.holds
      WHERE project_id = $1 AND path_key = key AND agent_name = $2 AND ended_at IS NOT NULL
      ORDER BY from_seq DESC LIMIT 1
    ) past WHERE ended_by = 'expired'`;
  return sql.rows({ text, values: [projectId, agentName, keys] });
}

export function listStretches(
  sql: Sql,
  projectId: number,
  { since, until }: HistoryInput,
  limit: number,
): Promise<Stretch[]> {
  const parameters = new Parameters();
  const text = `
    SELECT ${COLUMNS}, from_at AS "from", ${UNTIL} AS until, ended_by FROM agent_mail.holds
    WHERE project_id = ${parameters.add(projectId)}
      ${parameters.and(`${UNTIL} >`, since)} ${parameters.and('from_at <=', until)}
    ORDER BY id DESC, from_seq DESC LIMIT ${parameters.add(limit)}`;
  return sql.rows({ text, values: parameters.values, replan: true });
}
