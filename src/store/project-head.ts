import { SCHEMA_VERSION } from '../../migrations/index.js';
import { unavailable } from '../core/problem.js';
import type { Instant } from '../core/time.js';
import { SCHEMA_IS_NEWER, STORED_SCHEMA_VERSION } from './migrate.js';
import type { Sql, Statement } from './sql.js';

/** Named numbers that change under the project's lock: the last ids, and read models' versions. */
export type Counters = Record<string, number>;

export interface ProjectHead {
  id: number;
  last_seq: number;
  counters: Counters;
  /** The database's clock, read after the lock was taken. */
  now: Instant;
}

export const COMMIT: Statement = { text: 'COMMIT' };

export async function lockProject(sql: Sql, projectId: number): Promise<ProjectHead> {
  // The clock is read outside the CTE: inside, it would predate the wait for the lock.
  const [head] = await sql.rows<ProjectHead & { schema_version: number }>({
    text: `
      WITH locked AS MATERIALIZED (
        SELECT id, last_seq, counters FROM agent_mail.projects WHERE id = $1 FOR UPDATE
      )
      SELECT *, date_trunc('milliseconds', clock_timestamp()) AS now,
             ${STORED_SCHEMA_VERSION} AS schema_version
      FROM locked`,
    values: [projectId],
  });
  if (head!.schema_version > SCHEMA_VERSION) throw unavailable(SCHEMA_IS_NEWER);
  return head!;
}

export function advanceHead(
  projectId: number,
  lastSeq: number,
  lastEventAt: Instant | null,
  counters: Counters,
): Statement {
  return {
    text: `
      UPDATE agent_mail.projects
      SET last_seq = $2, last_event_at = coalesce($3, last_event_at), counters = $4 WHERE id = $1`,
    values: [projectId, lastSeq, lastEventAt, JSON.stringify(counters)],
    touches: 'projects',
  };
}

export async function createProjectHead(sql: Sql): Promise<number> {
  const [created] = await sql.rows<{ id: number }>({
    text: 'INSERT INTO agent_mail.projects DEFAULT VALUES RETURNING id',
  });
  return created!.id;
}

export function readHeads(
  sql: Sql,
  projectIds: number[],
): Promise<{ id: number; last_seq: number }[]> {
  return sql.rows({
    text: 'SELECT id, last_seq FROM agent_mail.projects WHERE id = ANY($1)',
    values: [projectIds],
  });
}

export async function readClock(sql: Sql): Promise<Instant> {
  return (await sql.rows<{ now: Instant }>({ text: 'SELECT statement_timestamp() AS now' }))[0]!
    .now;
}

export async function readLastSeq(sql: Sql, projectId: number): Promise<number> {
  return (await readHeads(sql, [projectId]))[0]!.last_seq;
}

/**
 * Ends the session that holds a project's lock while stuck in the middle of a message to or from
 * a frozen instance. PostgreSQL's own time-outs do not fire in that state.
 */
export async function evictStalledHolder(sql: Sql, projectId: number): Promise<void> {
  await sql.rows({
    text: `
      SELECT pg_terminate_backend(holder.pid)
      FROM agent_mail.projects project JOIN pg_stat_activity holder ON holder.backend_xid = project.xmax
      WHERE project.id = $1 AND holder.application_name = 'agent-mail' AND holder.state = 'active'
        AND holder.wait_event_type = 'Client' AND holder.query_start < now() - interval '5s'`,
    values: [projectId],
  });
}
