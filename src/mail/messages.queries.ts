import { groupBy } from '../core/collections.js';
import { fieldProblem } from '../core/problem.js';
import { nameKey } from '../core/text.js';
import type { Instant } from '../core/time.js';
import { Parameters, type Sql } from '../store/sql.js';
import { FULL_PAGE_BYTES, PAGE_CHARACTERS } from './body-budget.js';
import type { Message, MessageHeader, Receipt } from './mail.answers.js';
import type { Delivery } from './mail.entities.js';

export const HEADER_COLUMNS = `message.id, message.thread_id, message.reply_to, message.sender_name, message."to", message.cc,
  message.subject, message.importance, message.ack_required, message.created_at`;

/** Unless `full`, one character more than a page can show: enough to tell that a body was cut. */
export function messageColumns(full: boolean): string {
  return `${HEADER_COLUMNS}, ${full ? 'message.body_md' : `left(message.body_md, ${PAGE_CHARACTERS + 1})`} AS body_md`;
}

/** A message past a full page's bytes is fetched without its body, only to show that more follow. */
export function pageColumns(full: boolean, order: string): string {
  if (!full) return messageColumns(false);
  const bytes = 'octet_length(message.body_md)';
  return `${HEADER_COLUMNS},
    CASE WHEN sum(${bytes}) OVER (ORDER BY message.id ${order}) <= ${FULL_PAGE_BYTES} THEN message.body_md END AS body_md`;
}

/** Matches the predicate of the index deliveries_needing_attention. */
export const NEEDS_ATTENTION = '(needs_ack OR (read_at IS NULL AND importance_rank >= 2))';

export async function readLastMessageId(sql: Sql, projectId: number): Promise<number> {
  const text = 'SELECT id FROM agent_mail.messages WHERE project_id = $1 ORDER BY id DESC LIMIT 1';
  return (await sql.rows<{ id: number }>({ text, values: [projectId] }))[0]?.id ?? 0;
}

export async function findMessage(
  sql: Sql,
  projectId: number,
  id: number,
): Promise<Message | undefined> {
  const text = `SELECT ${messageColumns(true)} FROM agent_mail.messages message WHERE project_id = $1 AND id = $2`;
  return (await sql.rows<Message>({ text, values: [projectId, id] }))[0];
}

export async function requireMessage(
  sql: Sql,
  projectId: number,
  id: number,
  field: string,
): Promise<Message> {
  const message = await findMessage(sql, projectId, id);
  if (message) return message;
  const lastId = await readLastMessageId(sql, projectId);
  const newest = lastId > 0 ? `The newest is ${lastId}.` : 'It has no mail yet.';
  throw fieldProblem(
    'unknown_message',
    field,
    `This project has no message ${id}.`,
    `${newest} Take ids from GET /api/mail/inbox.`,
  );
}

/** A thread's id as first spelled, if it has any message. */
export async function findThreadSpelling(
  sql: Sql,
  projectId: number,
  threadId: string,
): Promise<string | undefined> {
  const text =
    'SELECT thread_id FROM agent_mail.messages WHERE project_id = $1 AND thread_key = $2 ORDER BY thread_key, id LIMIT 1';
  return (
    await sql.rows<{ thread_id: string }>({ text, values: [projectId, nameKey(threadId)] })
  )[0]?.thread_id;
}

/** Those of the wanted copies that exist, in the order asked for. */
export function findDeliveries(
  sql: Sql,
  projectId: number,
  wanted: Pick<Delivery, 'message_id' | 'agent_name'>[],
): Promise<Delivery[]> {
  return sql.rows({
    text: `
      SELECT delivery.* FROM unnest($2::bigint[], $3::text[]) WITH ORDINALITY AS wanted (id, name, position), LATERAL (
        SELECT message_id, agent_name, needs_ack, read_at, acked_at FROM agent_mail.deliveries
        WHERE project_id = $1 AND agent_name = wanted.name AND message_id = wanted.id LIMIT 1
      ) delivery ORDER BY position`,
    values: [
      projectId,
      wanted.map(({ message_id }) => message_id),
      wanted.map(({ agent_name }) => agent_name),
    ],
  });
}

export async function withReceipts<T extends MessageHeader>(
  sql: Sql,
  projectId: number,
  messages: T[],
): Promise<(T & { receipts: Receipt[] })[]> {
  const copies = messages.flatMap(({ id, to, cc }) =>
    [...to, ...cc].map((agent_name) => ({ message_id: id, agent_name })),
  );
  const receipts = (await findDeliveries(sql, projectId, copies)).map(
    ({ message_id, agent_name, read_at, acked_at }) => ({
      message_id,
      agent_name,
      read_at,
      acked_at,
    }),
  );
  const byMessage = groupBy(receipts, ({ message_id }) => message_id);
  return messages.map((message) => ({ ...message, receipts: byMessage.get(message.id) ?? [] }));
}

export interface MessageFilter {
  sender?: string;
  threadId?: string;
  /** Only messages with a copy in this state. */
  pending?: 'ack' | 'attention';
  beforeId?: number;
  afterId?: number;
  until?: Instant;
  order: 'ASC' | 'DESC';
  limit: number;
  full: boolean;
}

export function listMessages(
  sql: Sql,
  projectId: number,
  filter: MessageFilter,
): Promise<Message[]> {
  const parameters = new Parameters();
  const project = parameters.add(projectId);
  const [table, id] = filter.pending ? ['deliveries', 'message_id'] : ['messages', 'id'];
  const pending = { ack: 'AND needs_ack', attention: `AND ${NEEDS_ATTENTION}` };
  // Ids rise with time, so a time is a bound on the id, which both tables have.
  const sentBy = (until: Instant): string => `AND ${id} <= (
    SELECT max(id) FROM agent_mail.messages WHERE project_id = ${project} AND created_at <= ${parameters.add(until)})`;
  const text = `
    SELECT ${pageColumns(filter.full, filter.order)} FROM (
      SELECT DISTINCT ${id} AS id FROM agent_mail.${table}
      WHERE project_id = ${project} ${filter.pending ? pending[filter.pending] : ''}
        ${parameters.and('sender_name =', filter.sender)}
        ${parameters.and('thread_key =', filter.threadId && nameKey(filter.threadId))}
        ${parameters.and(`${id} <`, filter.beforeId)} ${parameters.and(`${id} >`, filter.afterId)}
        ${filter.until ? sentBy(filter.until) : ''}
      ORDER BY 1 ${filter.order} LIMIT ${parameters.add(filter.limit)}
    ) page, ${messageById(project, 'page.id')}
    ORDER BY page.id ${filter.order}`;
  return sql.rows({ text, values: parameters.values, replan: true });
}

/** Joins `message` to a page by its key. The LIMIT keeps the planner from scanning instead. */
export function messageById(project: string, id: string): string {
  return `LATERAL (SELECT * FROM agent_mail.messages WHERE project_id = ${project} AND id = ${id} LIMIT 1) message`;
}
