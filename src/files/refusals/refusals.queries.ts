import { lastEndOf, namesIn, spelledBy, type Spelling } from '../../agents/agents.queries.js';
import { LIMITS } from '../../protocol/limits.js';
import {
  and,
  computed,
  type Fragment,
  join,
  literal,
  type Queryable,
  select,
  sql,
  type Statement,
} from '../../store/sql.js';
import { recordset, selectAll, tableOf } from '../../store/tables.js';
import type { Refusal } from '../files.answers.js';
import { RefusalRecord, StretchRecord } from '../files.entities.js';

/** `agent_name` is a name's key, and `noted_at` by `performance.now`. */
export type NewRefusal = Omit<RefusalRecord, 'project_id' | 'refused_at'> & { noted_at: number };

const refusal = tableOf(RefusalRecord, 'refusal');
const stored = tableOf(RefusalRecord);
const stretch = tableOf(StretchRecord, 'stretch');

const NEWEST_FIRST = sql`ORDER BY ${refusal.refused_at} DESC, ${refusal.agent_name}, ${refusal.reservation_id}, ${refusal.path}`;
/** A refusal is dated back from when it is saved, which a far database makes this much too late. */
const CLOCK_SLACK = sql`interval '250 milliseconds'`;
const IS_RECENT = sql`${refusal.refused_at} > statement_timestamp() - ${literal(LIMITS.refusalMinutes)} * interval '1 minute'`;

/** Adds or replaces these, and keeps the project's newest. A deleted project has no agents, and gets none. */
export function saveRefusals(projectId: number, refusals: NewRefusal[]): Statement[] {
  const { project_id, agent_name, reservation_id, path, kind, exclusive, holder } = stored;
  const details = select(path, kind, exclusive, holder, stored.held_path);
  const changed = [kind, exclusive, holder, stored.held_path, stored.refused_at];
  // Worked out as the statement is sent, which may be after a wait for a connection.
  const agesAt = (now: number): number[] => refusals.map(({ noted_at }) => now - noted_at);
  const ages = { toPostgres: () => agesAt(performance.now()) };
  // Rows are taken in one order, or skipped, so that two instances cannot deadlock.
  return [
    sql`
      INSERT INTO ${stored} (${selectAll(stored)})
      SELECT ${projectId}::integer, name, ${reservation_id}, ${details},
             statement_timestamp() - (${ages}::float8[])[ordinality] * interval '1 millisecond'
      FROM ${recordset(stored, refusals)} WITH ORDINALITY given,
           LATERAL ${spelledBy(projectId, sql`given.${agent_name}`)} spelled (name) ORDER BY 2, 3, 4
      ON CONFLICT (${project_id}, ${agent_name}, ${reservation_id}, ${path}) DO UPDATE
      SET ${join(changed.map((column) => sql`${column} = excluded.${column}`))}`,
    sql`
      DELETE FROM ${stored} WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM ${stored} WHERE ctid = ANY(ARRAY(
          SELECT ctid FROM ${refusal} WHERE ${refusal.project_id} = ${projectId}
          ${NEWEST_FIRST} OFFSET ${literal(LIMITS.refusalsPerProject)}
        )) FOR UPDATE SKIP LOCKED))`,
  ];
}

/** `may_be_blocked` is false once its session has ended. */
export type StoredRefusal = Refusal & { exclusive: boolean; may_be_blocked: boolean };

/** `is_blocked` goes by the reservation that refused it. */
export function listRefusals(
  db: Queryable,
  projectId: number,
  agentName: Spelling | undefined,
): Promise<StoredRefusal[]> {
  // Beside a shared reservation, the agent may have taken one too.
  const hasSettled = sql`EXISTS (
    SELECT FROM ${stretch} WHERE ${stretch.project_id} = ${projectId} AND ${stretch.ended_by} IS NULL
      AND ${stretch.agent_name} = ${refusal.agent_name} AND ${stretch.path} = ${refusal.path}
      AND ${stretch.from_at} > ${refusal.refused_at} - ${CLOCK_SLACK} OFFSET 0)`;
  const isOfThisSession = sql`${refusal.refused_at} > ${lastEndOf(projectId, refusal.agent_name)}
    AND ${refusal.agent_name} <> ALL(${namesIn(projectId, 'ended')})`;
  const present = computed<Pick<StoredRefusal, 'holder' | 'is_blocked' | 'may_be_blocked'>>`
    coalesce(live.holder, ${refusal.holder}) AS holder, ${isOfThisSession} AS may_be_blocked,
    (live.holder <> ${refusal.agent_name}) IS TRUE
      AND (live.is_exclusive OR (${refusal.exclusive} AND NOT ${hasSettled})) AND ${isOfThisSession} AS is_blocked`;
  return db.rows(sql`
    SELECT ${select(refusal.agent_name, refusal.kind, refusal.path, refusal.reservation_id)},
           ${select(refusal.held_path, refusal.refused_at, refusal.exclusive)}, ${present}
    FROM ${refusal} LEFT JOIN LATERAL (
      SELECT ${stretch.agent_name} AS holder, ${stretch.exclusive} AS is_exclusive FROM (
        SELECT * FROM ${stretch}
        WHERE ${stretch.project_id} = ${projectId} AND ${stretch.id} = ${refusal.reservation_id}
        ORDER BY ${stretch.from_seq} DESC LIMIT 1
      ) stretch WHERE ${stretch.ended_by} IS NULL AND ${stretch.expires_at} > statement_timestamp()
    ) live ON true
    WHERE ${refusal.project_id} = ${projectId} AND ${IS_RECENT} ${and(refusal.agent_name, '=', agentName)}
    ${NEWEST_FIRST}`);
}

/** The places in this list, from 1, of those whose agent has had the path since. */
export function findServed(
  db: Queryable,
  projectId: number,
  asked: (Pick<Refusal, 'agent_name' | 'refused_at'> & { key: string })[],
): Promise<{ place: number }[]> {
  const columns = (['agent_name', 'key', 'refused_at'] as const).map((name) =>
    asked.map((each) => each[name]),
  );
  const of = (hasEnded: Fragment): Fragment => sql`EXISTS (
    SELECT FROM ${stretch} WHERE ${stretch.project_id} = ${projectId} AND ${stretch.path_key} = asked.key AND ${stretch.agent_name} = asked.name
      AND ${hasEnded} AND ${stretch.from_at} > asked.at - ${CLOCK_SLACK} OFFSET 0)`;
  return db.rows(sql`
    SELECT ${computed<{ place: number }>`place`} FROM unnest(${columns[0]}::text[], ${columns[1]}::text[], ${columns[2]}::timestamptz[]) WITH ORDINALITY AS asked (name, key, at, place)
    WHERE ${of(sql`${stretch.ended_at} IS NOT NULL`)} OR ${of(sql`${stretch.ended_by} IS NULL`)}`);
}
