import { retiredIn } from '../agents/agents.queries.js';
import { groupBy } from '../common/collections.js';
import { nameKey } from '../common/text.js';
import type { Instant } from '../common/time.js';
import { fieldProblem } from '../protocol/problem.js';
import { and, empty, ORDERS, replanned, select, sql, type Queryable } from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import type { Message, MessageHeader, Receipt } from './mail.answers.js';
import { Delivery, MessageRecord, Pin, type DeliveryState } from './mail.entities.js';
import { HEADER, messageById, NEEDS_ATTENTION, pageBody } from './message-columns.js';
import { receiptOf } from './receipts.rules.js';

const message = tableOf(MessageRecord, 'message');
const delivery = tableOf(Delivery);
const pin = tableOf(Pin, 'pin');

export async function readLastMessageId(db: Queryable, projectId: number): Promise<number> {
  const [last] = await db.rows(sql`
    SELECT ${select(message.id)} FROM ${message} WHERE ${message.project_id} = ${projectId}
    ORDER BY ${message.id} DESC LIMIT 1`);
  return last?.id ?? 0;
}

export async function findMessage(
  db: Queryable,
  projectId: number,
  id: number,
): Promise<Message | undefined> {
  const [found] = await db.rows(sql`
    SELECT ${HEADER}, ${select(message.body_md)} FROM ${message}
    WHERE ${message.project_id} = ${projectId} AND ${message.id} = ${id}`);
  return found;
}

export async function requireMessage(
  db: Queryable,
  projectId: number,
  id: number,
  field: string,
): Promise<Message> {
  const found = await findMessage(db, projectId, id);
  if (found) return found;
  const lastId = await readLastMessageId(db, projectId);
  const newest = lastId > 0 ? `The newest is ${lastId}.` : 'It has no mail yet.';
  throw fieldProblem('unknown_message', field, `This project has no message ${id}. ${newest}`, {
    action: 'find_message',
  });
}

/** Those of the wanted copies that exist, in the order asked for. */
export function findDeliveries(
  db: Queryable,
  projectId: number,
  wanted: Pick<Delivery, 'message_id' | 'agent_name'>[],
): Promise<DeliveryState[]> {
  const { project_id, message_id, agent_name, needs_ack, read_at, acked_at } = delivery;
  const ids = wanted.map((copy) => copy.message_id);
  const names = wanted.map((copy) => copy.agent_name);
  return db.rows(sql`
    SELECT found.* FROM unnest(${ids}::bigint[], ${names}::text[]) WITH ORDINALITY AS wanted (id, name, place), LATERAL (
      SELECT ${select(message_id, agent_name, needs_ack, read_at, acked_at, delivery.withdrawn)} FROM ${delivery}
      WHERE ${project_id} = ${projectId} AND ${agent_name} = wanted.name AND ${message_id} = wanted.id LIMIT 1
    ) found ORDER BY place`);
}

export async function withReceipts<T extends MessageHeader>(
  db: Queryable,
  projectId: number,
  messages: T[],
): Promise<(T & { receipts: Receipt[] })[]> {
  const copies = messages.flatMap(({ id, to, cc }) =>
    [...to, ...cc].map((agent_name) => ({ message_id: id, agent_name })),
  );
  const deliveries = await findDeliveries(db, projectId, copies);
  const byMessage = groupBy(deliveries, ({ message_id }) => message_id);
  return messages.map((each) => ({
    ...each,
    receipts: (byMessage.get(each.id) ?? []).map((copy) => receiptOf(each, copy)),
  }));
}

export interface MessageFilter {
  sender?: string;
  threadId?: string;
  /** Only messages with a copy in this state. */
  pending?: 'ack' | 'attention';
  isPinned?: boolean;
  beforeId?: number;
  afterId?: number;
  until?: Instant;
  order: 'ASC' | 'DESC';
  limit: number;
  full: boolean;
}

export function listMessages(
  db: Queryable,
  projectId: number,
  filter: MessageFilter,
): Promise<Message[]> {
  const { pending, until, order } = filter;
  const [table, id] = pending ? [delivery, delivery.message_id] : [message, message.id];
  const isPending = {
    ack: delivery.needs_ack,
    attention: sql`${NEEDS_ATTENTION} AND ${delivery.agent_name} <> ALL(${retiredIn(projectId)})`,
  };
  // Ids rise with time, so a time is a bound on the id, which both tables have.
  const lastId =
    until &&
    sql`(
      SELECT max(${message.id}) FROM ${message}
      WHERE ${message.project_id} = ${projectId} AND ${message.created_at} <= ${until})`;
  return db.rows(
    replanned(sql`
      SELECT ${HEADER}, ${pageBody(filter.full, order)} FROM (
        SELECT DISTINCT ${id} FROM ${table}
        WHERE ${table.project_id} = ${projectId} ${pending ? sql`AND ${isPending[pending]}` : empty}
          ${filter.isPinned ? sql`AND ${id} = ANY(ARRAY(SELECT ${pin.message_id} FROM ${pin} WHERE ${pin.project_id} = ${projectId}))` : empty}
          ${and(table.sender_name, '=', filter.sender)}
          ${and(table.thread_key, '=', filter.threadId && nameKey(filter.threadId))}
          ${and(id, '<', filter.beforeId)} ${and(id, '>', filter.afterId)} ${and(id, '<=', lastId)}
        ORDER BY 1 ${ORDERS[order]} LIMIT ${filter.limit}
      ) page (id), ${messageById(projectId, sql`page.id`)}
      ORDER BY page.id ${ORDERS[order]}`),
  );
}
