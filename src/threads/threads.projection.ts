import { createHash } from 'node:crypto';
import { entry, groupBy, unique } from '../core/collections.js';
import type { Logged } from '../core/events.js';
import { cut, nameKey } from '../core/text.js';
import { rankOf } from '../mail/importance.js';
import { MessageSent } from '../mail/mail.events.js';
import type { Projection } from '../store/projection.js';
import { insertRows } from '../store/sql.js';
import { tasksOf } from '../mail/markdown/outline.js';
import type { ActionItem, Thread } from './threads.entities.js';

const STORED_ITEM_CHARACTERS = 1000;

const EXTEND_THREAD = `
  ON CONFLICT (project_id, key) DO UPDATE
  SET participants = stored.participants || ARRAY(
        SELECT name FROM unnest(excluded.participants) AS name WHERE name <> ALL(stored.participants)),
      owes_reply = stored.owes_reply || excluded.owes_reply,
      importance_rank = greatest(stored.importance_rank, excluded.importance_rank),
      message_count = stored.message_count + excluded.message_count,
      last_message_id = excluded.last_message_id, last_at = excluded.last_at`;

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
  tables: ['threads', 'action_items'],
  handles: [MessageSent],
  apply(projectId, events) {
    const byThread = [...groupBy(events, ({ data }) => nameKey(data.thread_id))];
    return [
      ...insertRows(
        'threads',
        byThread.map(([key, sent]) => threadOf(projectId, key, sent)),
        EXTEND_THREAD,
      ),
      ...insertRows(
        'action_items',
        byThread.flatMap(([key, sent]) => actionItemsOf(projectId, key, sent)),
        'ON CONFLICT (project_id, thread_key, key) DO UPDATE SET done = excluded.done',
      ),
    ];
  },
};
