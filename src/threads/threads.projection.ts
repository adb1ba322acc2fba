import { createHash } from 'node:crypto';
import { entry, groupBy, unique } from '../core/collections.js';
import type { Logged } from '../core/events.js';
import { cut, nameKey } from '../core/text.js';
import { rankOf } from '../mail/importance.js';
import { MessageSent } from '../mail/mail.events.js';
import { tasksOf } from '../mail/markdown/outline.js';
import type { Projection } from '../store/projection.js';
import { sql } from '../store/sql.js';
import { ADD, insertRows, REPLACE, type Merge } from '../store/tables.js';
import { ActionItem, Thread } from './threads.entities.js';

const STORED_ITEM_CHARACTERS = 1000;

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

function actionItemsOf(
  project_id: number,
  thread_key: string,
  events: MessageSent[],
): ActionItem[] {
  const items = new Map<string, ActionItem>();
  for (const { data, analysis } of events) {
    const tasks = analysis?.tasks ?? tasksOf(data.body_md);
    for (const [position, { text, done }] of tasks.entries()) {
      const key = createHash('sha256')
        .update(nameKey(text).replace(/[.。]$/, ''))
        .digest('base64url');
      const raise = (): ActionItem => ({
        project_id,
        thread_key,
        key,
        text: cut(text, STORED_ITEM_CHARACTERS),
        done,
        message_id: data.id,
        position,
      });
      entry(items, key, raise).done = done;
    }
  }
  return [...items.values()];
}

export const threadsProjection: Projection<MessageSent> = {
  name: 'threads',
  revision: 2,
  onlyReadBy: ['list_threads', 'get_thread', 'get_thread_summary'],
  tables: [Thread, ActionItem],
  handles: [MessageSent],
  apply(schema, projectId, events) {
    const byThread = [...groupBy(events, ({ data }) => nameKey(data.thread_id))];
    return [
      ...insertRows(
        schema.table(Thread),
        byThread.map(([key, sent]) => threadOf(projectId, key, sent)),
        EXTEND_THREAD,
      ),
      ...insertRows(
        schema.table(ActionItem),
        byThread.flatMap(([key, sent]) => actionItemsOf(projectId, key, sent)),
        { done: REPLACE },
      ),
    ];
  },
};
