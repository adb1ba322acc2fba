import { Delivery } from '../mail/mail.entities.js';
import { literal, select, sql, type Queryable } from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import { LONGEST_LIST } from './summary.rules.js';
import type { Summary } from './threads.answers.js';
import { ActionItem, type Thread } from './threads.entities.js';

const item = tableOf(ActionItem);
const delivery = tableOf(Delivery);

/** In the order raised. If there are too many, the open ones are kept. */
export function readActionItems(
  db: Queryable,
  { project_id, key }: Thread,
): Promise<Summary['action_items']> {
  const asRaised = sql`${item.message_id}, ${item.position}`;
  return db.rows(sql`
    SELECT ${select(item.text, item.done, item.message_id)} FROM (
      SELECT * FROM ${item} WHERE ${item.project_id} = ${project_id} AND ${item.thread_key} = ${key}
      ORDER BY ${item.done}, ${asRaised} LIMIT ${literal(LONGEST_LIST)}
    ) kept ORDER BY ${asRaised}`);
}

export function readAwaitedAcks(
  db: Queryable,
  { project_id, key }: Thread,
): Promise<Summary['awaiting_ack']> {
  return db.rows(sql`
    SELECT ${select(delivery.message_id, delivery.agent_name)} FROM ${delivery}
    WHERE ${delivery.project_id} = ${project_id} AND ${delivery.thread_key} = ${key} AND ${delivery.needs_ack}
    ORDER BY 1, 2 LIMIT ${literal(LONGEST_LIST)}`);
}
