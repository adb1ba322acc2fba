import type { Instant } from '../common/time.js';
import { ProjectDeleted, unavailable } from '../protocol/problem.js';
import type { Catalogue } from './catalogue.js';
import { DATABASE_IS_NEWER, selectIsNewer } from './revisions.js';
import { computed, select, sql, type Queryable, type Statement } from './sql.js';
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
): Statement {
  return sql`
    UPDATE ${head}
    SET ${head.last_seq} = ${lastSeq}, ${head.counters} = ${JSON.stringify(counters)},
        ${head.last_event_at} = coalesce(${lastEventAt}, ${head.last_event_at})
    WHERE ${head.id} = ${projectId}`;
}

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
