import { retiredIn } from '../agents/agents.queries.js';
import type { Message } from '../mail/mail.answers.js';
import { Delivery, MessageRecord } from '../mail/mail.entities.js';
import { BODY_START, HEADER, messageById } from '../mail/message-columns.js';
import { literal, replanned, select, sql, type Fragment, type Queryable } from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import { LONGEST_LIST, NEWEST } from './summary.rules.js';
import type { Summary } from './threads.answers.js';
import { ActionItem, NotableMessage, OpenQuestion, type Thread } from './threads.entities.js';

const item = tableOf(ActionItem);
const delivery = tableOf(Delivery);
const message = tableOf(MessageRecord);
const notable = tableOf(NotableMessage);
const question = tableOf(OpenQuestion);

const newestQuestions = ({ project_id, key, last_message_id }: Thread): Fragment => sql`
  SELECT * FROM ${question} WHERE ${question.project_id} + 0 = ${project_id} AND ${question.thread_key} = ${key}
    AND ${question.message_id} <= ${last_message_id} AND ${question.agent_name} <> ALL(${retiredIn(project_id)})
  ORDER BY ${question.message_id} DESC, ${question.agent_name} LIMIT ${literal(NEWEST)}`;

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

/** The newest, oldest first. */
export function readOpenQuestions(db: Queryable, thread: Thread): Promise<Summary['awaiting_ack']> {
  return db.rows(sql`
    SELECT ${select(question.message_id, question.agent_name)} FROM (${newestQuestions(thread)}) newest ORDER BY 1, 2`);
}

/** The first message, and the newest ones: of all, of the notable and of those that ask. Oldest first. */
export function readSummarised(db: Queryable, thread: Thread): Promise<Message[]> {
  const { project_id, key, last_message_id } = thread;
  const inThread = sql`
    SELECT ${message.id} FROM ${message}
    WHERE ${message.project_id} = ${project_id} AND ${message.thread_key} = ${key} AND ${message.id} <= ${last_message_id}`;
  return db.rows(
    replanned(sql`
      SELECT ${HEADER}, ${BODY_START} FROM (
        (${inThread} ORDER BY 1 LIMIT 1)
        UNION (${inThread} ORDER BY 1 DESC LIMIT ${literal(NEWEST)})
        UNION SELECT ${question.message_id} FROM (${newestQuestions(thread)}) newest
        UNION (
          SELECT ${notable.message_id} FROM ${notable}
          WHERE ${notable.project_id} = ${project_id} AND ${notable.thread_key} = ${key}
            AND ${notable.message_id} <= ${last_message_id} ORDER BY 1 DESC LIMIT ${literal(NEWEST)})
      ) page (id), ${messageById(project_id, sql`page.id`)} ORDER BY page.id`),
  );
}
