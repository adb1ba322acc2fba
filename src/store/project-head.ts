import type { Instant } from '../common/time.js';
import { ProjectDeleted, unavailable } from '../protocol/problem.js';
import type { Catalogue } from './catalogue.js';
import { DATABASE_IS_NEWER, selectIsNewer } from './revisions.js';
import {
  computed,
  literal,
  select,
  sql,
  type Queryable,
  type Selection,
  type Statement,
} from './sql.js';
import { ProjectHead, type Counters } from './store.entities.js';
import { tableOf } from './tables.js';

export interface LockedProject extends Pick<ProjectHead, 'id' | 'last_seq' | 'counters'> {
  /** The database's clock, read after the lock was taken. */
  now: Instant;
}

/** An id that no project has. */
export const NO_PROJECT = 0;

export const COMMIT: Statement = { text: 'COMMIT' };

const head = tableOf(ProjectHead);
const HEAD = select(head.id, head.last_seq, head.counters);

export async function lockProject(
  db: Queryable,
  projectId: number,
  catalogue: Catalogue,
): Promise<LockedProject> {
  // The clock is read outside the CTE: inside, it would predate the wait for the lock.
  const now = computed<{ now: Instant }>`date_trunc('milliseconds', clock_timestamp()) AS now`;
  const [locked] = await db.rows(sql`
    WITH locked AS MATERIALIZED (SELECT ${HEAD} FROM ${head} WHERE ${head.id} = ${projectId} FOR UPDATE)
    SELECT ${HEAD}, ${now}, ${selectIsNewer(catalogue)} FROM locked`);
  if (!locked) throw new ProjectDeleted();
  if (locked.is_newer) throw unavailable(DATABASE_IS_NEWER);
  return locked;
}

/** Keeps apart the work that goes by a whole log and the work that changes one. It holds up no write. */
export const lockHistory = (projectId: number): Statement =>
  sql`SELECT pg_advisory_xact_lock(hashtext('agent_mail.history'), ${projectId}::integer)`;

export function advanceHead(
  projectId: number,
  lastSeq: number,
  lastEventAt: Instant | null,
  counters: Counters,
  isDue = true,
): Statement {
  return sql`
    UPDATE ${head}
    SET ${head.last_seq} = ${lastSeq}, ${head.counters} = ${JSON.stringify(counters)},
        ${head.last_event_at} = coalesce(${lastEventAt}, ${head.last_event_at}),
        ${head.due_at} = CASE WHEN ${isDue} THEN date_trunc('milliseconds', clock_timestamp()) ELSE ${head.due_at} END
    WHERE ${head.id} = ${projectId}`;
}

export type DueTime = Pick<ProjectHead, 'due_at'> & { now: Instant };

export async function readDueTime(db: Queryable, projectId: number): Promise<DueTime> {
  const now = computed<{ now: Instant }>`statement_timestamp() AS now`;
  const [found] = await db.rows(
    sql`SELECT ${select(head.due_at)}, ${now} FROM ${head} WHERE ${head.id} = ${projectId}`,
  );
  if (!found) throw new ProjectDeleted();
  return found;
}

/** It does nothing if a write has made the project due since `seen`, or is under way. */
export const setDueTime = (
  projectId: number,
  seen: Instant | null,
  next: Instant | null,
): Statement => sql`
  UPDATE ${head} SET ${head.due_at} = ${next} WHERE ${head.id} = (
    SELECT ${head.id} FROM ${head} WHERE ${head.id} = ${projectId} AND ${head.due_at} IS NOT DISTINCT FROM ${seen}
    FOR UPDATE SKIP LOCKED)`;

/** The projects that are first due within some seconds, each with the milliseconds until then. */
export const selectDue = (
  seconds: number,
  limit: number,
): Selection<{ due: [id: number, inMs: number][] | null }> => computed`(
  SELECT json_agg(json_build_array(${head.id}, extract(epoch FROM ${head.due_at} - statement_timestamp()) * 1000)) FROM (
    SELECT ${head.id}, ${head.due_at} FROM ${head}
    WHERE ${head.due_at} < statement_timestamp() + ${literal(seconds)} * interval '1 second'
    ORDER BY ${head.due_at} LIMIT ${literal(limit)}) soon) AS due`;

export async function createProjectHead(db: Queryable): Promise<number> {
  const [created] = await db.rows(
    sql`INSERT INTO ${head} DEFAULT VALUES RETURNING ${select(head.id)}`,
  );
  return created!.id;
}

export const deleteProjectHead = (projectId: number): Statement =>
  sql`DELETE FROM ${head} WHERE ${head.id} = ${projectId}`;

export function readHeads(
  db: Queryable,
  projectIds: number[],
): Promise<Pick<ProjectHead, 'id' | 'last_seq'>[]> {
  return db.rows(
    sql`SELECT ${select(head.id, head.last_seq)} FROM ${head} WHERE ${head.id} = ANY(${projectIds})`,
  );
}

export async function readClock(db: Queryable): Promise<Instant> {
  const now = computed<{ now: Instant }>`statement_timestamp() AS now`;
  return (await db.rows(sql`SELECT ${now}`))[0]!.now;
}

export async function readLastSeq(db: Queryable, projectId: number): Promise<number> {
  const [found] = await readHeads(db, [projectId]);
  if (!found) throw new ProjectDeleted();
  return found.last_seq;
}

/**
 * Ends the session that holds a project's lock while stuck in the middle of a message to or from
 * a frozen instance. PostgreSQL's own time-outs do not fire in that state.
 */
export async function evictStalledHolder(db: Queryable, projectId: number): Promise<void> {
  const project = tableOf(ProjectHead, 'project');
  await db.rows(sql`
    SELECT pg_terminate_backend(holder.pid)
    FROM ${project} JOIN pg_stat_activity holder ON holder.backend_xid = project.xmax
    WHERE ${project.id} = ${projectId} AND holder.application_name = 'agent-mail' AND holder.state = 'active'
      AND holder.wait_event_type = 'Client' AND holder.query_start < now() - interval '5s'`);
}
