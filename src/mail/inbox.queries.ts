import { nameKey } from '../core/text.js';
import { Parameters, type Sql } from '../store/sql.js';
import { pageOfMessages } from './body-budget.js';
import { rankOf } from './importance.js';
import type { Counts, InboxAnswer } from './mail.answers.js';
import type { InboxInput, InboxStatus } from './mail.inputs.js';
import { HEADER_COLUMNS, messageById, NEEDS_ATTENTION, pageColumns } from './messages.queries.js';

const ATTENTION_SIZE = 5;

/** Each matches the predicate of a partial index. */
const STATUS_CONDITIONS: Record<InboxStatus, string> = {
  all: '',
  unread: 'AND read_at IS NULL',
  needs_ack: 'AND needs_ack',
  open: 'AND (read_at IS NULL OR needs_ack)',
};

/** Names are spelled as stored. */
export type InboxQuery = Pick<
  InboxInput,
  | 'agent_name'
  | 'limit'
  | 'full'
  | 'min_importance'
  | 'from'
  | 'thread_id'
  | 'after_id'
  | 'before_id'
> & { status: InboxStatus };

export const NO_MAIL: Counts = { total: 0, unread: 0, needs_ack: 0 };

export async function readAllCounts(sql: Sql, projectId: number): Promise<Map<string, Counts>> {
  const text =
    'SELECT agent_name, total, unread, needs_ack FROM agent_mail.mailboxes WHERE project_id = $1';
  const rows = await sql.rows<Counts & { agent_name: string }>({ text, values: [projectId] });
  return new Map(rows.map(({ agent_name, ...counts }) => [agent_name, counts]));
}

export async function readCounts(sql: Sql, projectId: number, agentName: string): Promise<Counts> {
  const text =
    'SELECT total, unread, needs_ack FROM agent_mail.mailboxes WHERE project_id = $1 AND agent_name = $2';
  const [counts] = await sql.rows<Counts>({ text, values: [projectId, agentName] });
  return counts ?? NO_MAIL;
}

function selectDeliveries(
  parameters: Parameters,
  projectId: number,
  query: InboxQuery,
  limit: number,
): string {
  const project = parameters.add(projectId);
  const inThread =
    query.thread_id &&
    `AND message_id IN (
    SELECT id FROM agent_mail.messages WHERE project_id = ${project} AND thread_key = ${parameters.add(nameKey(query.thread_id))})`;
  return `
    SELECT project_id, message_id, read_at, acked_at FROM agent_mail.deliveries
    WHERE project_id = ${project} AND agent_name = ${parameters.add(query.agent_name)}
      ${STATUS_CONDITIONS[query.status]} ${inThread ?? ''}
      ${parameters.and('importance_rank >=', query.min_importance && rankOf(query.min_importance))}
      ${parameters.and('sender_name =', query.from)}
      ${parameters.and('message_id >', query.after_id)} ${parameters.and('message_id <', query.before_id)}
    ORDER BY message_id ${orderOf(query)} LIMIT ${parameters.add(limit)}`;
}

const orderOf = ({ after_id }: InboxQuery): string => (after_id === undefined ? 'DESC' : 'ASC');

/** Whether at least `count` messages match. */
export async function hasMatches(
  sql: Sql,
  projectId: number,
  query: InboxQuery,
  count: number,
): Promise<boolean> {
  const parameters = new Parameters();
  const text = selectDeliveries(parameters, projectId, query, count);
  return (await sql.rows({ text, values: parameters.values, replan: true })).length >= count;
}

function readPage(
  sql: Sql,
  projectId: number,
  query: InboxQuery,
): Promise<InboxAnswer['messages']> {
  const parameters = new Parameters();
  const text = `
    SELECT ${pageColumns(query.full, orderOf(query))}, read_at, acked_at
    FROM (${selectDeliveries(parameters, projectId, query, query.limit + 1)}) page,
         ${messageById('page.project_id', 'page.message_id')}
    ORDER BY message_id ${orderOf(query)}`;
  return sql.rows({ text, values: parameters.values, replan: query.thread_id ? true : undefined });
}

function readAttention(
  sql: Sql,
  projectId: number,
  agentName: string,
  shownIds: number[],
): Promise<InboxAnswer['attention']> {
  const mostImportantFirst = 'ORDER BY importance_rank DESC, message_id DESC';
  const text = `
    SELECT ${HEADER_COLUMNS}, read_at, acked_at FROM (
      SELECT message_id, importance_rank, read_at, acked_at FROM agent_mail.deliveries
      WHERE project_id = $1 AND agent_name = $2 AND ${NEEDS_ATTENTION} AND message_id <> ALL($3)
      ${mostImportantFirst} LIMIT ${ATTENTION_SIZE}
    ) page, ${messageById('$1', 'page.message_id')} ${mostImportantFirst}`;
  return sql.rows({ text, values: [projectId, agentName, shownIds] });
}

export async function readInbox(
  sql: Sql,
  projectId: number,
  query: InboxQuery,
): Promise<InboxAnswer> {
  const [rows, counts] = await Promise.all([
    readPage(sql, projectId, query),
    readCounts(sql, projectId, query.agent_name),
  ]);
  const { messages, has_more } = pageOfMessages(rows, query);
  const allShown = messages.length === counts.total || counts.unread + counts.needs_ack === 0;
  const attention = allShown
    ? []
    : await readAttention(
        sql,
        projectId,
        query.agent_name,
        messages.map(({ id }) => id),
      );
  return { messages, has_more, counts, attention };
}
