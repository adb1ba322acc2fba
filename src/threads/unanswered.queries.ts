import { namesIn, retiredIn, type Spelling } from '../agents/agents.queries.js';
import type { MessageHeader } from '../mail/mail.answers.js';
import { Delivery, MessageRecord } from '../mail/mail.entities.js';
import { HEADER, IS_OPEN, messageById, NEEDS_ATTENTION } from '../mail/message-columns.js';
import { IMPORTANCES } from '../protocol/importance.js';
import { REPORT_SUBJECT } from '../protocol/report-subject.js';
import { SERVICE_NAME } from '../protocol/service-name.js';
import { and, computed, empty, type Queryable, replanned, sql } from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import { OpenQuestion } from './threads.entities.js';

const delivery = tableOf(Delivery);
const message = tableOf(MessageRecord, 'message');
const question = tableOf(OpenQuestion);

interface Filter {
  agentName?: Spelling;
  afterId?: number;
  limit: number;
  /** Leaves out notices, copies and tasks' reports that are only unread. What they tell of may be over. */
  withoutNews?: boolean;
}

export type UnansweredRow = MessageHeader & { awaiting_reply: string[] };

/** The most important first, and of those the newest. */
export async function listUnanswered(
  db: Queryable,
  projectId: number,
  { agentName, afterId, limit, withoutNews }: Filter,
): Promise<{ rows: UnansweredRow[]; total: number }> {
  const isAsked = sql`NOT ${question.is_answer} AND ${question.agent_name} <> ALL(${retiredIn(projectId)})
    ${and(question.agent_name, '=', agentName)}`;
  const isOwnWords = sql`${delivery.sender_name} <> ${SERVICE_NAME} AND (
    SELECT ${message.subject} !~ ${REPORT_SUBJECT.source} AND ${delivery.agent_name} = ANY(${message.to}) FROM ${messageById(projectId, delivery.message_id)})`;
  // Nobody waits for an agent that has ended to read a notice.
  const isPressing = sql`${NEEDS_ATTENTION} AND ${delivery.agent_name} <> ALL(${retiredIn(projectId)})
    AND (${delivery.sender_name} <> ${SERVICE_NAME} OR ${delivery.agent_name} <> ALL(${namesIn(projectId, 'ended')}))
    ${withoutNews ? sql`AND (${delivery.needs_ack} OR ${isOwnWords})` : empty}`;
  const isLater =
    afterId === undefined
      ? empty
      : sql`WHERE (rank, id) < (
          SELECT array_position(${IMPORTANCES}::text[], ${message.importance}) - 1, ${message.id}
          FROM ${messageById(projectId, sql`${afterId}`)})`;
  const asked = computed<Pick<UnansweredRow, 'awaiting_reply'>>`ARRAY(
    SELECT name FROM unnest(${message.to}) AS name, LATERAL (
      SELECT FROM ${question} WHERE ${question.project_id} = ${projectId} AND ${question.agent_name} = name COLLATE "C"
        AND ${question.message_id} = page.id AND ${isAsked} LIMIT 1
    ) open) AS awaiting_reply`;
  // The join leaves one row for the total when the page is empty.
  const rows = await db.rows(
    replanned(sql`
      WITH owed (rank, id) AS MATERIALIZED (
        SELECT ${delivery.importance_rank}, ${delivery.message_id} FROM ${delivery}
        WHERE ${delivery.project_id} = ${projectId}
          AND ${agentName ? sql`${IS_OPEN} AND ${delivery.agent_name} = ${agentName}` : isPressing}
        UNION SELECT ${question.importance_rank}, ${question.message_id} FROM ${question}
        WHERE ${question.project_id} = ${projectId} AND ${isAsked})
      SELECT ${HEADER}, ${asked}, ${computed<{ total: number }>`total`}
      FROM (SELECT count(*) AS total FROM owed) counted LEFT JOIN (
        (SELECT * FROM owed ${isLater} ORDER BY rank DESC, id DESC LIMIT ${limit}) page
        CROSS JOIN ${messageById(projectId, sql`page.id`)}
      ) ON true ORDER BY page.rank DESC, page.id DESC`),
  );
  return {
    rows: rows.filter(({ id }) => id !== null).map(({ total, ...row }) => row),
    total: rows[0]!.total,
  };
}
