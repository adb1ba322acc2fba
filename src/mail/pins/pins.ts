import { LIMITS } from '../../protocol/limits.js';
import { invalidField } from '../../protocol/problem.js';
import { defineLookup } from '../../store/lookups.js';
import { select, sql } from '../../store/sql.js';
import { tableOf } from '../../store/tables.js';
import type { Transaction } from '../../store/transaction.js';
import { pageOfMessages } from '../body-budget.js';
import type { ListedMessage, Message } from '../mail.answers.js';
import { Pin } from '../mail.entities.js';
import type { PinEvent } from '../mail.events.js';
import { mailProjection } from '../mail.projection.js';
import { BODY_START, HEADER, messageById } from '../message-columns.js';
import { pinsProjection } from './pins.projection.js';

const pin = tableOf(Pin, 'pin');

export const PINNED_IDS = defineLookup({
  projection: pinsProjection,
  async load(db, _keys, projectId) {
    const rows = await db.rows(sql`
      SELECT ${select(pin.message_id)} FROM ${pin} WHERE ${pin.project_id} = ${projectId} ORDER BY 1`);
    return [rows.map(({ message_id }) => message_id)];
  },
})('all');

/** One too many is refused: a rule that dropped out unseen would no longer reach anyone. */
export async function recordPin(tx: Transaction, { id, sender_name }: Message): Promise<void> {
  const pinned = await tx.find(PINNED_IDS);
  if (pinned.length >= LIMITS.pins)
    throw invalidField(
      'pin',
      `${pinned.length} messages are pinned already, which is the limit. Nothing was sent.`,
      `Unpin one of ${pinned.join(', ')}, or send it without pin.`,
    );
  const event: PinEvent = {
    type: 'message.pinned',
    agent_name: sender_name,
    data: { message_id: id },
  };
  tx.record([event]);
}

/** Oldest first. */
export async function readPinned(tx: Transaction): Promise<ListedMessage[]> {
  const rows = await tx.reading(pinsProjection, mailProjection).rows(sql`
    SELECT ${HEADER}, ${BODY_START} FROM ${pin}, ${messageById(tx.projectId, pin.message_id)}
    WHERE ${pin.project_id} = ${tx.projectId} ORDER BY ${pin.message_id} LIMIT ${LIMITS.pins}`);
  return pageOfMessages(rows, { limit: LIMITS.pins, full: false }).messages;
}
