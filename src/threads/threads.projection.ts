import { groupBy, unique } from '../common/collections.js';
import { nameKey } from '../common/text.js';
import type { Logged } from '../core/events.js';
import { gistOf } from '../mail/gist/gist.js';
import { MessageAcked, MessageSent } from '../mail/mail.events.js';
import { rankOf } from '../protocol/importance.js';
import { SERVICE_NAME } from '../protocol/service-name.js';
import type { Projection } from '../store/projection.js';
import { sql } from '../store/sql.js';
import { ADD, insertRows, type Merge, REPLACE } from '../store/tables.js';
import { projectActionItems } from './action-items.js';
import { projectQuestions } from './open-questions.js';
import { replayThreads } from './replay-threads.js';
import { ActionItem, NotableMessage, OpenQuestion, Thread } from './threads.entities.js';

const EXTEND_THREAD: Partial<Record<keyof Thread, Merge>> = {
  participants: (stored, given) =>
    sql`${stored} || ARRAY(SELECT name FROM unnest(${given}) AS name WHERE name <> ALL(${stored}))`,
  owes_reply: (stored, given) => sql`${stored} || ${given}`,
  importance_rank: (stored, given) => sql`greatest(${stored}, ${given})`,
  message_count: ADD,
  last_message_id: REPLACE,
  last_at: REPLACE,
};

function threadOf(project_id: number, key: string, events: Logged<MessageSent>[]): Thread {
  const [first, last] = [events[0]!, events.at(-1)!];
  const owesReply = new Map<string, boolean>();
  for (const { data } of events) {
    if (data.sender_name === SERVICE_NAME) continue;
    for (const name of data.to) owesReply.set(name, true);
    owesReply.set(data.sender_name, false);
  }
  return {
    project_id,
    key,
    thread_id: first.data.thread_id,
    subject: first.data.subject,
    participants: unique(events.flatMap(({ data }) => [data.sender_name, ...data.to, ...data.cc])),
    owes_reply: Object.fromEntries(owesReply),
    importance_rank: Math.max(...events.map(({ data }) => rankOf(data.importance))),
    message_count: events.length,
    last_message_id: last.data.id,
    first_at: first.at,
    last_at: last.at,
  };
}

export const threadsProjection: Projection<MessageSent | MessageAcked> = {
  name: 'threads',
  revision: 5,
  onlyReadBy: [
    'list_threads',
    'get_thread',
    'get_thread_summary',
    'list_unanswered',
    'get_attention',
  ],
  tables: [Thread, ActionItem, NotableMessage, OpenQuestion],
  handles: [MessageSent, MessageAcked],
  apply(schema, project_id, events) {
    const sent = events.filter((event) => event.type === 'message.sent');
    const acks = events.filter((event) => event.type === 'message.acked');
    const threads = [...groupBy(sent, ({ data }) => nameKey(data.thread_id))].map(([key, own]) =>
      threadOf(project_id, key, own),
    );
    const messages = sent.map(({ data, analysis }) => ({
      ...data,
      ...(analysis?.gist ?? gistOf(data)),
    }));
    const notable = messages
      .filter(({ isNotable }) => isNotable)
      .map(({ id, thread_id }) => ({ project_id, thread_key: nameKey(thread_id), message_id: id }));
    return [
      ...insertRows(schema.table(Thread), threads, EXTEND_THREAD),
      ...insertRows(schema.table(NotableMessage), notable),
      ...projectActionItems(schema.table(ActionItem), project_id, sent),
      ...projectQuestions(schema.table(OpenQuestion), project_id, messages, acks),
    ];
  },
  amend: (db, projectId, pages) => replayThreads(threadsProjection, db, projectId, pages),
};
