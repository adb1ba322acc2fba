import type { Instant } from '../../core/time.js';
import { insertRows, Parameters, type Sql, type Statement } from '../../store/sql.js';

/** A waiter counts for this long after its instance last renewed its lease. */
export const LEASE_SECONDS = 5;

/** Why a waiter must leave, as decided by another command. */
export type WaiterRefusal = { cause: 'session_ended' } | { cause: 'deadlock'; agents: string[] };

export interface Waiter {
  /** Rises with time, so the lowest is the oldest. */
  id: number;
  agent_name: string;
  paths: string[];
  exclusive: boolean;
  reason: string | null;
  since: Instant;
}

export interface WaiterKey {
  project_id: number;
  id: number;
}

/** Those still in line, oldest first. */
export function listWaiters(
  sql: Sql,
  projectId: number,
  { before, agents }: { before?: number; agents?: string[] },
): Promise<Waiter[]> {
  const parameters = new Parameters();
  const text = `
    SELECT id, agent_name, paths, exclusive, reason, since FROM agent_mail.waiters
    WHERE project_id = ${parameters.add(projectId)} AND refusal IS NULL AND alive_until > statement_timestamp()
      ${parameters.and('id <', before)} ${parameters.andIn('agent_name', agents)}
    ORDER BY id`;
  return sql.rows({ text, values: parameters.values });
}

export async function findRefusal(
  sql: Sql,
  { project_id, id }: WaiterKey,
): Promise<WaiterRefusal | undefined> {
  const text = 'SELECT refusal FROM agent_mail.waiters WHERE project_id = $1 AND id = $2';
  return (
    (await sql.rows<{ refusal: WaiterRefusal | null }>({ text, values: [project_id, id] }))[0]
      ?.refusal ?? undefined
  );
}

export function addWaiter(project_id: number, waiter: Waiter, alive_until: Instant): Statement[] {
  return insertRows('waiters', [{ ...waiter, project_id, alive_until }], 'ON CONFLICT DO NOTHING');
}

export function removeWaiter({ project_id, id }: WaiterKey): Statement {
  return {
    text: 'DELETE FROM agent_mail.waiters WHERE project_id = $1 AND id = $2',
    values: [project_id, id],
  };
}

export function refuseWaiters(
  projectId: number,
  which: { id: number } | { agent_name: string },
  refusal: WaiterRefusal,
): Statement {
  const [column, value] = 'id' in which ? ['id', which.id] : ['agent_name', which.agent_name];
  return {
    text: `UPDATE agent_mail.waiters SET refusal = $3 WHERE project_id = $1 AND ${column} = $2`,
    values: [projectId, value, JSON.stringify(refusal)],
  };
}

/** Extends these waiters' leases. A row that a command has locked is left for the next time. */
export function renewLeases(
  sql: Sql,
  waiters: WaiterKey[],
): Promise<(WaiterKey & { refused: boolean })[]> {
  return sql.rows({
    text: `
      UPDATE agent_mail.waiters SET alive_until = statement_timestamp() + interval '${LEASE_SECONDS} seconds'
      WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM agent_mail.waiters
        WHERE (project_id, id) IN (SELECT * FROM unnest($1::integer[], $2::bigint[])) FOR UPDATE SKIP LOCKED
      )) RETURNING project_id, id, refusal IS NOT NULL AS refused`,
    values: [waiters.map(({ project_id }) => project_id), waiters.map(({ id }) => id)],
  });
}

/** Removes what dead instances left, once no wait could still be running. */
export async function pruneWaiters(sql: Sql): Promise<void> {
  await sql.rows({
    text: `DELETE FROM agent_mail.waiters WHERE alive_until < now() - interval '10 minutes'`,
  });
}
