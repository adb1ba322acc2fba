import { entry } from '../core/collections.js';
import type { Logged } from '../core/events.js';
import { nameKey } from '../core/text.js';
import type { Projection } from '../store/projection.js';
import { insertRows, type Statement } from '../store/sql.js';
import { rankOf } from './importance.js';
import type { Delivery, Mailbox } from './mail.entities.js';
import { MessageAcked, MessageRead, MessageSent, type ReceiptEvent } from './mail.events.js';

type MailEvent = Logged<MessageSent | ReceiptEvent>;

function deliveriesOf(project_id: number, { data }: MessageSent): object[] {
  const thread_key = nameKey(data.thread_id);
  const importance_rank = rankOf(data.importance);
  return [...data.to, ...data.cc].map((agent_name, index) => ({
    project_id,
    agent_name,
    message_id: data.id,
    sender_name: data.sender_name,
    thread_key,
    importance_rank,
    needs_ack: data.ack_required && index < data.to.length,
  }));
}

function stampReceipts(projectId: number, events: MailEvent[]): Statement[] {
  const stamps = new Map<string, Partial<Delivery>>();
  for (const event of events) {
    if (event.type === 'message.sent') continue;
    const { message_id, agent_name } = event.data;
    const stamp = entry(stamps, `${message_id} ${agent_name}`, (): Partial<Delivery> => ({
      message_id,
      agent_name,
    }));
    stamp[event.type === 'message.read' ? 'read_at' : 'acked_at'] = event.at;
  }
  if (stamps.size === 0) return [];
  // Found one by one through the key: a join could scan the project's deliveries instead.
  const text = `
    UPDATE agent_mail.deliveries stored
    SET read_at = coalesce(stored.read_at, stamp.read_at),
        acked_at = coalesce(stored.acked_at, stamp.acked_at),
        needs_ack = stored.needs_ack AND stamp.acked_at IS NULL
    FROM json_to_recordset($2) AS stamp (message_id bigint, agent_name text, read_at timestamptz, acked_at timestamptz)
    WHERE stored.ctid = (
      SELECT ctid FROM agent_mail.deliveries
      WHERE project_id = $1 AND agent_name = stamp.agent_name AND message_id = stamp.message_id
    )`;
  return [{ text, values: [projectId, JSON.stringify([...stamps.values()])] }];
}

function countChanges(project_id: number, events: MailEvent[]): Mailbox[] {
  const changes = new Map<string, Mailbox>();
  const changeOf = (agent_name: string): Mailbox =>
    entry(changes, agent_name, () => ({
      project_id,
      agent_name,
      total: 0,
      unread: 0,
      needs_ack: 0,
    }));
  for (const { type, data } of events) {
    if (type === 'message.read') changeOf(data.agent_name).unread--;
    if (type === 'message.acked' && data.was_owed) changeOf(data.agent_name).needs_ack--;
    if (type !== 'message.sent') continue;
    for (const name of [...data.to, ...data.cc]) {
      changeOf(name).total++;
      changeOf(name).unread++;
    }
    if (data.ack_required) for (const name of data.to) changeOf(name).needs_ack++;
  }
  return [...changes.values()];
}

export const mailProjection: Projection<MessageSent | ReceiptEvent> = {
  name: 'mail',
  tables: ['messages', 'deliveries', 'mailboxes'],
  numbered: 'messages',
  handles: [MessageSent, MessageRead, MessageAcked],
  apply(project_id, events) {
    const sent = events.filter((event) => event.type === 'message.sent');
    return [
      ...insertRows(
        'messages',
        sent.map(({ data, at }) => ({
          ...data,
          project_id,
          thread_key: nameKey(data.thread_id),
          created_at: at,
        })),
      ),
      ...insertRows(
        'deliveries',
        sent.flatMap((event) => deliveriesOf(project_id, event)),
      ),
      ...stampReceipts(project_id, events),
      ...insertRows(
        'mailboxes',
        countChanges(project_id, events),
        `ON CONFLICT (project_id, agent_name) DO UPDATE
         SET total = stored.total + excluded.total, unread = stored.unread + excluded.unread,
             needs_ack = stored.needs_ack + excluded.needs_ack`,
      ),
    ];
  },
};
