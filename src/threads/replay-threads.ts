import { chunksOf } from '../common/collections.js';
import { nameKey } from '../common/text.js';
import type { Logged } from '../core/events.js';
import type { Message } from '../mail/mail.answers.js';
import { MessageRecord } from '../mail/mail.entities.js';
import type { MessageAcked, MessageSent } from '../mail/mail.events.js';
import { HEADER } from '../mail/message-columns.js';
import { findDeliveries } from '../mail/messages.queries.js';
import { PAGE_BYTES } from '../store/event-log.js';
import type { Projection } from '../store/projection.js';
import {
  literal,
  replanned,
  runAll,
  select,
  sql,
  textsOf,
  type Fragment,
  type Queryable,
  type Statement,
} from '../store/sql.js';
import { REAL_TABLES, tableOf } from '../store/tables.js';
import { ActionItem, NotableMessage, OpenQuestion, Thread } from './threads.entities.js';

type ThreadEvent = MessageSent | MessageAcked;

/** Keys are gathered up to here, so that a long thread is seldom replayed twice. */
const THREADS_GATHERED = 50_000;
const THREADS_AT_ONCE = 100;
const MESSAGES_AT_ONCE = 200;

const message = tableOf(MessageRecord, 'message');
const [thread, item] = [tableOf(Thread), tableOf(ActionItem)];
const [notable, question] = [tableOf(NotableMessage), tableOf(OpenQuestion)];

function deleteThreads(projectId: number, keys: string[]): Statement[] {
  // Found key by key through an index: a join could scan the project's rows instead.
  const from = (table: object, project: Fragment, key: Fragment): Statement => sql`
    DELETE FROM ${table} WHERE ctid = ANY(ARRAY(
      SELECT found.ctid FROM ${textsOf(keys)} AS wanted, LATERAL (
        SELECT ctid FROM ${table} WHERE ${project} = ${projectId} AND ${key} = wanted OFFSET 0
      ) found))`;
  return [
    from(thread, thread.project_id, thread.key),
    from(item, item.project_id, item.thread_key),
    from(notable, notable.project_id, notable.thread_key),
    from(question, sql`${question.project_id} + 0`, question.thread_key),
  ];
}

/** The next messages of these threads, oldest first. */
function readMessages(
  db: Queryable,
  projectId: number,
  keys: string[],
  afterId: number,
): Promise<Message[]> {
  const size = sql`octet_length(${message.body_md})`;
  return db.rows(
    replanned(sql`
      SELECT ${HEADER}, ${select(message.body_md)} FROM (
        SELECT message.*, sum(${size}) OVER (ORDER BY ${message.id}) - ${size} AS bytes_before
        FROM ${textsOf(keys)} AS wanted, LATERAL (
          SELECT * FROM ${message}
          WHERE ${message.project_id} = ${projectId} AND ${message.thread_key} = wanted AND ${message.id} > ${afterId}
          ORDER BY ${message.thread_key}, ${message.id} LIMIT ${literal(MESSAGES_AT_ONCE)}
        ) message ORDER BY ${message.id} LIMIT ${literal(MESSAGES_AT_ONCE)}
      ) message WHERE bytes_before < ${literal(PAGE_BYTES)} ORDER BY ${message.id}`),
  );
}

/** The log has no index by thread, so the events are made again from the mail. */
async function eventsOf(
  db: Queryable,
  projectId: number,
  messages: Message[],
): Promise<Logged<ThreadEvent>[]> {
  const copies = messages.flatMap(({ id, to }) =>
    to.map((agent_name) => ({ message_id: id, agent_name })),
  );
  const acked = (await findDeliveries(db, projectId, copies)).filter(({ acked_at }) => acked_at);
  const unused = { seq: 0, agent_name: null };
  return [
    ...messages.map(
      ({ created_at, ...data }) =>
        ({ ...unused, type: 'message.sent', at: created_at, data }) as const,
    ),
    ...acked.map(({ message_id, agent_name, acked_at }) => {
      const data = { message_id, agent_name, was_owed: false };
      return { ...unused, type: 'message.acked', at: acked_at!, data } as const;
    }),
  ];
}

/** Projects anew the threads of these messages, as one message's text bears on others' rows. */
export async function replayThreads(
  projection: Projection<ThreadEvent>,
  db: Queryable,
  projectId: number,
  pages: AsyncIterable<Logged<ThreadEvent>[]>,
): Promise<void> {
  const gathered = new Set<string>();
  const replayGathered = async (): Promise<void> => {
    for (const keys of chunksOf([...gathered], THREADS_AT_ONCE)) {
      await runAll(db, deleteThreads(projectId, keys));
      for (let afterId = 0; ;) {
        const messages = await readMessages(db, projectId, keys, afterId);
        if (messages.length === 0) break;
        const events = await eventsOf(db, projectId, messages);
        await runAll(db, projection.apply(REAL_TABLES, projectId, events));
        afterId = messages.at(-1)!.id;
      }
    }
    gathered.clear();
  };
  for await (const events of pages) {
    for (const { type, data } of events)
      if (type === 'message.sent') gathered.add(nameKey(data.thread_id));
    if (gathered.size >= THREADS_GATHERED) await replayGathered();
  }
  await replayGathered();
}
