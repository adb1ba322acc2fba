import type { AgentRetired } from '../agents/agents.events.js';
import { spelledBy } from '../agents/agents.queries.js';
import { nameKey } from '../common/text.js';
import { defineLookup, EVERY_KEY, inOrderOf } from '../store/lookups.js';
import { select, sql, textsOf } from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import { Delivery, MessageRecord, type DeliveryState } from './mail.entities.js';
import type { MessageSent, ReceiptEvent } from './mail.events.js';
import { mailProjection } from './mail.projection.js';

const message = tableOf(MessageRecord);
const delivery = tableOf(Delivery);

type MailEvent = MessageSent | ReceiptEvent | AgentRetired;

/** A thread's id as first spelled, if it has any message. */
export const threadNamed = defineLookup<string | undefined>(
  {
    projection: mailProjection,
    keyChangedBy: ({ type, data }: MailEvent) =>
      type === 'message.sent' ? nameKey(data.thread_id) : undefined,
    isFinal: (spelling) => spelling !== undefined,
    async load(db, keys, projectId) {
      const rows = await db.rows(sql`
        SELECT first.* FROM ${textsOf(keys)} AS wanted, LATERAL (
          SELECT ${select(message.thread_key, message.thread_id)} FROM ${message}
          WHERE ${message.project_id} = ${projectId} AND ${message.thread_key} = wanted
          ORDER BY ${message.thread_key}, ${message.id} LIMIT 1
        ) first`);
      return inOrderOf(keys, rows, ({ thread_key }) => thread_key).map((row) => row?.thread_id);
    },
  },
  nameKey,
);

/** The subject of a message that was sent before the command began. */
export const subjectOf = defineLookup<string | undefined, number>({
  projection: mailProjection,
  keyChangedBy: () => undefined,
  async load(db, ids, projectId) {
    const rows = await db.rows(sql`
      SELECT found.* FROM ${textsOf(ids)} AS wanted, LATERAL (
        SELECT ${select(message.id, message.subject)} FROM ${message}
        WHERE ${message.project_id} = ${projectId} AND ${message.id} = wanted::bigint LIMIT 1
      ) found`);
    return inOrderOf(ids, rows, ({ id }) => String(id)).map((row) => row?.subject);
  },
});

type Copy = Pick<Delivery, 'message_id' | 'agent_name'>;

const keyOfCopy = ({ message_id, agent_name }: Copy): string =>
  `${message_id} ${nameKey(agent_name)}`;

/** An agent's copy of a message that was sent before the command began. The name may be in any case. */
export const deliveryOf = defineLookup<DeliveryState | undefined, Copy>(
  {
    projection: mailProjection,
    keyChangedBy({ type, data }: MailEvent) {
      if (type === 'agent.retired') return EVERY_KEY;
      return type === 'message.sent' ? undefined : keyOfCopy(data);
    },
    async load(db, keys, projectId) {
      const { project_id, message_id, agent_name, needs_ack, read_at, acked_at } = delivery;
      const agentKey = sql`substr(wanted, strpos(wanted, ' ') + 1)`;
      const rows = await db.rows(sql`
        SELECT found.* FROM ${textsOf(keys)} AS wanted, LATERAL (
          SELECT ${select(message_id, agent_name, needs_ack, read_at, acked_at)} FROM ${delivery}
          WHERE ${project_id} = ${projectId} AND ${agent_name} = ${spelledBy(projectId, agentKey)}
            AND ${message_id} = split_part(wanted, ' ', 1)::bigint LIMIT 1
        ) found`);
      return inOrderOf(keys, rows, keyOfCopy);
    },
  },
  keyOfCopy,
);
