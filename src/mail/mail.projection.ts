import { AgentRetired } from '../agents/agents.events.js';
import { entry } from '../common/collections.js';
import { nameKey } from '../common/text.js';
import type { Logged } from '../core/events.js';
import { rankOf } from '../protocol/importance.js';
import { pageByPage, type Projection } from '../store/projection.js';
import { sql, type Statement } from '../store/sql.js';
import {
  ADD,
  insertRows,
  recordset,
  tableOf,
  updateRows,
  type Schema,
  type Table,
} from '../store/tables.js';
import { Delivery, Mailbox, MessageRecord } from './mail.entities.js';
import { MAIL_EVENTS, type MessageSent, type ReceiptEvent } from './mail.events.js';

type MailEvent = Logged<MessageSent | ReceiptEvent>;

function deliveriesOf(project_id: number, { data }: MessageSent): Delivery[] {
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
    read_at: null,
    acked_at: null,
    withdrawn: null,
  }));
}

function stampReceipts(
  delivery: Table<Delivery>,
  projectId: number,
  events: MailEvent[],
): Statement[] {
  const stamps = new Map<string, Partial<Delivery>>();
  for (const event of events) {
    if (event.type === 'message.sent') continue;
    const { message_id, agent_name } = event.data;
    const stamp = entry(stamps, `${message_id} ${agent_name}`, (): Partial<Delivery> => ({
      message_id,
      agent_name,
    }));
    stamp[event.type === 'message.read' ? 'read_at' : 'acked_at'] = event.at;
    if (event.type === 'message.read') stamp.withdrawn = event.data.withdrawn;
  }
  if (stamps.size === 0) return [];
  const { project_id, agent_name, message_id, read_at, acked_at, needs_ack, withdrawn } = delivery;
  // Found one by one through the key: a join could scan the project's deliveries instead.
  const update = sql`
    UPDATE ${delivery} stored
    SET ${read_at} = coalesce(stored.${read_at}, stamp.${read_at}),
        ${acked_at} = coalesce(stored.${acked_at}, stamp.${acked_at}),
        ${withdrawn} = coalesce(stored.${withdrawn}, stamp.${withdrawn}),
        ${needs_ack} = stored.${needs_ack} AND stamp.${acked_at} IS NULL
    FROM ${recordset(delivery, [...stamps.values()])} stamp
    WHERE stored.ctid = (
      SELECT ctid FROM ${delivery}
      WHERE ${project_id} = ${projectId} AND ${agent_name} = stamp.${agent_name} AND ${message_id} = stamp.${message_id}
    )`;
  return [update];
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

function applyMail(schema: Schema, project_id: number, events: MailEvent[]): Statement[] {
  const sent = events.filter((event) => event.type === 'message.sent');
  const messages = sent.map(({ data, at }): MessageRecord => ({
    ...data,
    project_id,
    thread_key: nameKey(data.thread_id),
    created_at: at,
  }));
  const deliveries = sent.flatMap((event) => deliveriesOf(project_id, event));
  return [
    ...insertRows(schema.table(MessageRecord), messages),
    ...insertRows(schema.table(Delivery), deliveries),
    ...stampReceipts(schema.table(Delivery), project_id, events),
    ...insertRows(schema.table(Mailbox), countChanges(project_id, events), {
      total: ADD,
      unread: ADD,
      needs_ack: ADD,
    }),
  ];
}

function waiveAcks(schema: Schema, project_id: number, agent_name: string): Statement[] {
  const delivery = schema.table(Delivery);
  return [
    sql`
      UPDATE ${delivery} SET ${delivery.needs_ack} = false
      WHERE ${delivery.project_id} = ${project_id} AND ${delivery.agent_name} = ${agent_name} AND ${delivery.needs_ack}`,
    ...updateRows(schema.table(Mailbox), [{ project_id, agent_name, needs_ack: 0 }], ['needs_ack']),
  ];
}

export const mailProjection: Projection<MessageSent | ReceiptEvent | AgentRetired> = {
  name: 'mail',
  revision: 1,
  tables: [MessageRecord, Delivery, Mailbox],
  numbered: MessageRecord,
  handles: [...MAIL_EVENTS, AgentRetired],
  apply(schema, projectId, events) {
    const statements: Statement[] = [];
    const mail: MailEvent[] = [];
    for (const event of events) {
      if (event.type !== 'agent.retired') mail.push(event);
      else
        statements.push(
          ...applyMail(schema, projectId, mail.splice(0)),
          ...waiveAcks(schema, projectId, event.data.agent_name),
        );
    }
    return [...statements, ...applyMail(schema, projectId, mail)];
  },
  amend: pageByPage((project_id, events) =>
    updateRows(
      tableOf(MessageRecord),
      events.map(({ data }) => ({ ...data, project_id })),
      ['subject', 'body_md'],
    ),
  ),
};
