import { lastEndOf } from '../agents/agents.queries.js';
import { groupBy } from '../common/collections.js';
import { excerpt, inlineCode } from '../common/text.js';
import { computed, literal, select, sql, textsOf, type Queryable } from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import { Delivery, MessageRecord } from './mail.entities.js';
import { messageById } from './message-columns.js';
import { boundedList, inBrief, type Notice } from './notices.rules.js';

const SUBJECTS_NAMED = 20;

const delivery = tableOf(Delivery);
const message = tableOf(MessageRecord, 'message');

/** `count` is how many the agent owes this sender in all. */
export type OwedAck = Pick<MessageRecord, 'id' | 'sender_name' | 'subject'> & {
  agent_name: string;
  count: number;
};

/** The newest acks that these agents owe each sender, but for those of which their last end told. */
export function findOwedAcks(
  db: Queryable,
  projectId: number,
  names: string[],
): Promise<OwedAck[]> {
  const { message_id, sender_name } = delivery;
  const owing = computed<Pick<OwedAck, 'agent_name' | 'count'>>`ending AS agent_name, owed.count`;
  return db.rows(sql`
    SELECT ${owing}, ${select(message.id, message.sender_name, message.subject)}
    FROM ${textsOf(names)} AS ending, LATERAL (
      SELECT count(*), (array_agg(${message_id} ORDER BY ${message_id} DESC))[:${literal(SUBJECTS_NAMED)}] AS ids
      FROM ${delivery}
      WHERE ${delivery.project_id} = ${projectId} AND ${delivery.agent_name} = ending AND ${delivery.needs_ack}
        AND ${sender_name} <> ending GROUP BY ${sender_name}
    ) owed, unnest(owed.ids) AS owed_id, ${messageById(projectId, sql`owed_id`)}
    WHERE ${message.created_at} > ${lastEndOf(projectId, sql`ending`)} ORDER BY ${message.id}`);
}

/** For the acks that one agent owes: a notice to each sender. */
export function owedAckNotices(owed: OwedAck[]): Notice[] {
  return [...groupBy(owed, ({ sender_name }) => sender_name)].map(([to, own]) => {
    const { agent_name, count } = own[0]!;
    const lines = own.map(({ id, subject }) => `#${id} ${inlineCode(excerpt(subject, 200))}`);
    const rest = count > own.length ? [`and ${count - own.length} earlier`] : [];
    const subjects = own.map(({ subject }) => subject);
    return {
      to,
      importance: 'high',
      subject: `${agent_name} ended without acknowledging: ${inBrief(subjects, count)}`,
      body_md: boundedList([...lines, ...rest]),
      advice: ['ackOwed'],
      premises:
        rest.length > 0 ? [] : own.map(({ id }) => ({ kind: 'ack_owed', id, name: agent_name })),
    };
  });
}
