import { unique } from '../core/collections.js';
import type { Instant } from '../core/time.js';
import { Parameters, type Sql } from '../store/sql.js';
import type { Reservation, Stretch } from './files.answers.js';
import type { HistoryInput } from './files.inputs.js';
import { AFTER_ALL, startsOf, type Anchors } from './patterns/anchors.js';

const COLUMNS = 'id, agent_name, path, exclusive, reason, created_at, expires_at';

/** An open hold has no end in the log. It is live until it expires, and lapsed after that. */
const OPEN = 'ended_by IS NULL';
/** A project's open holds, said in a way that only the index of anchors can answer. */
const OPEN_BY_ANCHOR = `SELECT ${COLUMNS} FROM agent_mail.holds WHERE project_id + 0 = $1 AND ended_at IS NULL`;
const UNTIL = 'least(ended_at, expires_at)';

/**
 * The open holds whose anchors agree with any of these, by id. Only they can overlap, and the
 * index finds them however many others there are.
 */
export function findNearbyHolds(
  sql: Sql,
  projectId: number,
  wanted: Anchors[],
  only: 'open' | 'live' = 'open',
): Promise<Reservation[]> {
  const prefixes = unique(wanted.map(({ prefix }) => prefix));
  const suffixes = unique(wanted.map(({ suffix }) => suffix));
  const suffixAgrees = '(suffix = ANY($5) OR suffix ^@ ANY($4))';
  const startsWith = (column: string): string =>
    `${column} >= start AND ${column} < start || '${AFTER_ALL}'`;
  // OFFSET 0 makes each value a probe of the index, whatever the statistics say.
  const forEach = (list: string, condition: string): string =>
    `SELECT hold.* FROM unnest(${list}::text[]) AS start, LATERAL (${OPEN_BY_ANCHOR} AND ${condition} OFFSET 0) hold`;
  const text = `
    SELECT * FROM (
      ${forEach('$2', `${startsWith('prefix')} AND ${suffixAgrees}`)}
      UNION ${forEach('$3', `prefix = start AND ${suffixAgrees}`)}
      UNION ${forEach('$4', `prefix = '' AND ${startsWith('suffix')}`)}
      UNION ${forEach('$5', `prefix = '' AND suffix = start`)}
    ) nearby ${only === 'live' ? 'WHERE expires_at > statement_timestamp()' : ''} ORDER BY id`;
  const widest = (anchors: string[]): string[] =>
    anchors
      .sort()
      .filter((anchor, index) => index === 0 || !anchor.startsWith(anchors[index - 1]!));
  return sql.rows({
    text,
    values: [
      projectId,
      widest(prefixes),
      unique(prefixes.flatMap(startsOf)).slice(1),
      widest(suffixes),
      unique(suffixes.flatMap(startsOf)),
    ],
  });
}

export interface HoldFilter {
  agentName?: string;
  ids?: number[];
  afterId?: number;
  limit?: number;
  /** A command's clock; by default the database's. */
  now?: Instant;
  /** A time in the past, in place of now. */
  asOf?: Instant;
}

export function listLiveHolds(
  sql: Sql,
  projectId: number,
  { agentName, ids, afterId, limit, now, asOf }: HoldFilter,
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

export function findLapsedHolds(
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

export async function findProjectsWithLapsedHolds(sql: Sql): Promise<number[]> {
  const text = `SELECT DISTINCT project_id FROM agent_mail.holds WHERE ${OPEN} AND expires_at <= statement_timestamp()`;
  return (await sql.rows<{ project_id: number }>({ text })).map(({ project_id }) => project_id);
}

export async function countOpenHolds(sql: Sql, projectId: number): Promise<number> {
  const text = 'SELECT open FROM agent_mail.hold_counts WHERE project_id = $1';
  return (await sql.rows<{ open: number }>({ text, values: [projectId] }))[0]?.open ?? 0;
}

/** For each of these paths, the agent's last hold of it, if that ended by expiry. */
export function findExpiredHolds(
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
