import { nameKey } from '../common/text.js';
import type { Gist } from '../mail/gist/gist.js';
import type { MessageAcked, MessageSent } from '../mail/mail.events.js';
import { rankOf } from '../protocol/importance.js';
import { REPORT_SUBJECT } from '../protocol/report-subject.js';
import { SERVICE_NAME } from '../protocol/service-name.js';
import { type Fragment, sql, type Statement } from '../store/sql.js';
import { insertRows, recordset, type Table } from '../store/tables.js';
import type { OpenQuestion } from './threads.entities.js';

export type ReadMessage = MessageSent['data'] & Gist;

/** Notices await no reply. */
const asks = ({ sender_name, ack_required, importance, hasQuestion }: ReadMessage): boolean =>
  sender_name !== SERVICE_NAME &&
  (hasQuestion || ack_required || rankOf(importance) >= rankOf('high'));

const isAnswer = ({ hasQuestion, reply_to, subject }: ReadMessage): boolean =>
  !hasQuestion && (reply_to !== null || REPORT_SUBJECT.test(subject));

export function projectQuestions(
  question: Table<OpenQuestion>,
  projectId: number,
  messages: ReadMessage[],
  acks: MessageAcked[],
): Statement[] {
  const asked = messages.filter(asks).flatMap((message) =>
    message.to
      .filter((name) => name !== message.sender_name)
      .map((agent_name) => ({
        project_id: projectId,
        agent_name,
        message_id: message.id,
        thread_key: nameKey(message.thread_id),
        asker: message.sender_name,
        importance_rank: rankOf(message.importance),
        is_answer: isAnswer(message),
      })),
  );
  // The message that begins a thread answers nothing.
  const written = new Map(
    messages
      .filter(({ id, thread_id }) => thread_id !== `msg-${id}`)
      .flatMap(({ id, thread_id, sender_name, to, cc }) =>
        [...to, ...cc].map(
          (asker) =>
            [
              `${sender_name} ${asker} ${nameKey(thread_id)}`,
              { agent_name: sender_name, asker, message_id: id, thread_key: nameKey(thread_id) },
            ] as const,
        ),
      ),
  );
  const replied = messages.flatMap(({ sender_name, reply_to }) =>
    reply_to ? { agent_name: sender_name, message_id: reply_to } : [],
  );
  const { project_id, agent_name, asker, message_id, thread_key } = question;
  // Found one by one through an index: a join could scan the project's questions instead.
  const close = (answers: Partial<OpenQuestion>[], isAnswered: Fragment): Statement[] =>
    answers.length === 0
      ? []
      : [
          sql`
          DELETE FROM ${question} WHERE ctid = ANY(ARRAY(
            SELECT found.ctid FROM ${recordset(question, answers)} answer, LATERAL (
              SELECT ctid FROM ${question} WHERE ${agent_name} = answer.${agent_name} AND ${isAnswered} OFFSET 0
            ) found))`,
        ];
  return [
    ...insertRows(question, asked),
    ...close(
      [...written.values()],
      sql`${project_id} + 0 = ${projectId} AND ${thread_key} = answer.${thread_key} AND ${asker} = answer.${asker} AND ${message_id} < answer.${message_id}`,
    ),
    ...close(
      [
        ...replied,
        ...acks.map(({ data }) => ({ agent_name: data.agent_name, message_id: data.message_id })),
      ],
      sql`${project_id} = ${projectId} AND ${message_id} = answer.${message_id}`,
    ),
  ];
}
