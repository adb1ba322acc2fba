import { findStoredConflict } from '../files/conflicts/stored-conflicts.js';
import type { Sql } from '../store/sql.js';

/** What no calls could have led to, but a log that was edited by hand can. */
export interface ImpossibleState {
  table: string;
  detail: string;
}

const isNoAgent = (name: string): string => `NOT EXISTS (
  SELECT FROM agent_mail.agents WHERE project_id = $1 AND name = ${name})`;

/** Each id is made by an event of its own, so none can be higher than the log is long. */
const idPastTheLog = (table: string): string => `
  SELECT 'the id ' || max(id) || ' is higher than the number of events' AS detail
  FROM agent_mail.${table} WHERE project_id = $1
  HAVING max(id) > (SELECT max(seq) FROM agent_mail.events WHERE project_id = $1)`;

const CHECKS: [table: string, query: string][] = [
  ['messages', idPastTheLog('messages')],
  ['holds', idPastTheLog('holds')],
  [
    'holds',
    `SELECT 'reservation ' || id || ' is held by no agent of the project' AS detail
     FROM agent_mail.holds WHERE project_id = $1 AND ended_by IS NULL AND ${isNoAgent('agent_name')}`,
  ],
  [
    'hold_counts',
    `SELECT 'a reservation changes or ends without being held' AS detail
     FROM agent_mail.hold_counts WHERE project_id = $1
       AND open <> (SELECT count(*) FROM agent_mail.holds WHERE project_id = $1 AND ended_by IS NULL)`,
  ],
  [
    'mailboxes',
    `SELECT 'mail goes to a name that is no agent of the project' AS detail
     FROM agent_mail.mailboxes WHERE project_id = $1 AND ${isNoAgent('agent_name')}`,
  ],
  [
    'mailboxes',
    `SELECT 'a message is read or acknowledged twice, or by an agent that it was not sent to' AS detail
     FROM agent_mail.mailboxes box WHERE project_id = $1 AND (unread, needs_ack) <> (
       SELECT count(*) FILTER (WHERE read_at IS NULL), count(*) FILTER (WHERE needs_ack)
       FROM agent_mail.deliveries
       WHERE project_id = $1 AND agent_name = box.agent_name AND (read_at IS NULL OR needs_ack))`,
  ],
];

export async function findImpossibleStates(
  sql: Sql,
  projectId: number,
): Promise<ImpossibleState[]> {
  const found: ImpossibleState[] = [];
  for (const [table, query] of CHECKS) {
    const text = `${query} LIMIT 1`;
    const [row] = await sql.rows<{ detail: string }>({ text, values: [projectId], replan: true });
    if (row) found.push({ table, ...row });
  }
  const detail = await findStoredConflict(sql, projectId);
  return detail ? [...found, { table: 'holds', detail }] : found;
}
