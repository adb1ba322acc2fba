import type { Sql } from '../store/sql.js';
import { LONGEST_LIST } from './summary.rules.js';
import type { Summary } from './threads.answers.js';
import type { Thread } from './threads.entities.js';

/** In the order raised. If there are too many, the open ones are kept. */
export function readActionItems(
  sql: Sql,
  { project_id, key }: Thread,
): Promise<Summary['action_items']> {
  return sql.rows({
    text: `
      SELECT text, done, message_id FROM (
        SELECT * FROM agent_mail.action_items WHERE project_id = $1 AND thread_key = $2
        ORDER BY done, message_id, position LIMIT ${LONGEST_LIST}
      ) kept ORDER BY message_id, position`,
    values: [project_id, key],
  });
}

export function readAwaitedAcks(
  sql: Sql,
  { project_id, key }: Thread,
): Promise<Summary['awaiting_ack']> {
  return sql.rows({
    text: `
      SELECT message_id, agent_name FROM agent_mail.deliveries
      WHERE project_id = $1 AND thread_key = $2 AND needs_ack
      ORDER BY message_id, agent_name LIMIT ${LONGEST_LIST}`,
    values: [project_id, key],
  });
}
