import type { Spelling } from '../agents/agents.queries.js';
import { nameKey } from '../common/text.js';
import { rankOf } from '../protocol/importance.js';
import {
  and,
  empty,
  ORDERS,
  replanned,
  select,
  sql,
  type Fragment,
  type Queryable,
} from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import { together } from '../store/together.js';
import { pageOfMessages } from './body-budget.js';
import type { Counts, InboxAnswer } from './mail.answers.js';
import { Delivery, Mailbox, MessageRecord } from './mail.entities.js';
import type { InboxInput, InboxStatus } from './mail.inputs.js';
import { HEADER, IS_OPEN, messageById, NEEDS_ATTENTION, pageBody } from './message-columns.js';
import { markedIfWithdrawn } from './receipts.rules.js';

const ATTENTION_SIZE = 5;

const box = tableOf(Mailbox);
const delivery = tableOf(Delivery);
const message = tableOf(MessageRecord, 'message');

const COUNTS = select(box.total, box.unread, box.needs_ack);
const RECEIPT = select(delivery.read_at, delivery.acked_at);

/** Each matches the predicate of a partial index. */
const STATUS_CONDITIONS: Record<InboxStatus, Fragment> = {
  all: empty,
  unread: sql`AND ${delivery.read_at} IS NULL`,
  needs_ack: sql`AND ${delivery.needs_ack}`,
  open: sql`AND ${IS_OPEN}`,
};

export type InboxQuery = Pick<
  InboxInput,
  'limit' | 'full' | 'min_importance' | 'thread_id' | 'after_id' | 'before_id'
> & { agent_name: Spelling; from?: Spelling; status: InboxStatus };

export const NO_MAIL: Counts = { total: 0, unread: 0, needs_ack: 0 };

export async function readAllCounts(
  db: Queryable,
  projectId: number,
): Promise<Map<string, Counts>> {
  const rows = await db.rows(
    sql`SELECT ${select(box.agent_name)}, ${COUNTS} FROM ${box} WHERE ${box.project_id} = ${projectId}`,
  );
  return new Map(rows.map(({ agent_name, ...counts }) => [agent_name, counts]));
}

export async function readCounts(
  db: Queryable,
  projectId: number,
  agentName: Spelling,
): Promise<Counts> {
  const [counts] = await db.rows(sql`
    SELECT ${COUNTS} FROM ${box}
    WHERE ${box.project_id} = ${projectId} AND ${box.agent_name} = ${agentName}`);
  return counts ?? NO_MAIL;
}

const orderOf = ({ after_id }: InboxQuery): 'ASC' | 'DESC' =>
  after_id === undefined ? 'DESC' : 'ASC';

function selectDeliveries(projectId: number, query: InboxQuery, limit: number): Fragment {
  const inThread = query.thread_id
    ? sql`AND ${delivery.message_id} IN (
        SELECT ${message.id} FROM ${message}
        WHERE ${message.project_id} = ${projectId} AND ${message.thread_key} = ${nameKey(query.thread_id)})`
    : empty;
  return sql`
    SELECT ${delivery.message_id}, ${RECEIPT}, ${delivery.withdrawn} FROM ${delivery}
    WHERE ${delivery.project_id} = ${projectId} AND ${delivery.agent_name} = ${query.agent_name}
      ${STATUS_CONDITIONS[query.status]} ${inThread}
      ${and(delivery.importance_rank, '>=', query.min_importance && rankOf(query.min_importance))}
      ${and(delivery.sender_name, '=', query.from)}
      ${and(delivery.message_id, '>', query.after_id)} ${and(delivery.message_id, '<', query.before_id)}
    ORDER BY ${delivery.message_id} ${ORDERS[orderOf(query)]} LIMIT ${limit}`;
}

/** Whether at least `count` messages match. */
export async function hasMatches(
  db: Queryable,
  projectId: number,
  query: InboxQuery,
  count: number,
): Promise<boolean> {
  return (await db.rows(replanned(selectDeliveries(projectId, query, count)))).length >= count;
}

async function readPage(
  db: Queryable,
  projectId: number,
  query: InboxQuery,
): Promise<Omit<InboxAnswer['messages'][number], 'body_truncated'>[]> {
  const page = sql`
    SELECT ${HEADER}, ${pageBody(query.full, orderOf(query))}, ${RECEIPT}, ${select(delivery.withdrawn)}
    FROM (${selectDeliveries(projectId, query, query.limit + 1)}) page,
         ${messageById(projectId, sql`page.${delivery.message_id}`)}
    ORDER BY ${delivery.message_id} ${ORDERS[orderOf(query)]}`;
  return (await db.rows(query.thread_id ? replanned(page) : page)).map(markedIfWithdrawn);
}

/** Enough to fill the list, even if the page shows some of them already. */
function readAttention(
  db: Queryable,
  projectId: number,
  { agent_name, limit }: InboxQuery,
): Promise<InboxAnswer['attention']> {
  const mostImportantFirst = sql`ORDER BY ${delivery.importance_rank} DESC, ${delivery.message_id} DESC`;
  return db.rows(sql`
    SELECT ${HEADER}, ${RECEIPT} FROM (
      SELECT ${delivery.message_id}, ${delivery.importance_rank}, ${RECEIPT} FROM ${delivery}
      WHERE ${delivery.project_id} = ${projectId} AND ${delivery.agent_name} = ${agent_name} AND ${NEEDS_ATTENTION}
      ${mostImportantFirst} LIMIT ${limit + ATTENTION_SIZE}
    ) page, ${messageById(projectId, sql`page.${delivery.message_id}`)} ${mostImportantFirst}`);
}

export async function readInbox(
  db: Queryable,
  projectId: number,
  query: InboxQuery,
): Promise<InboxAnswer> {
  const [rows, counts, pressing] = await together([
    readPage(db, projectId, query),
    readCounts(db, projectId, query.agent_name),
    readAttention(db, projectId, query),
  ]);
  const { messages, has_more } = pageOfMessages(rows, query);
  const shown = new Set(messages.map(({ id }) => id));
  const attention = pressing.filter(({ id }) => !shown.has(id)).slice(0, ATTENTION_SIZE);
  return { messages, has_more, counts, attention };
}
