import { Type } from '@sinclair/typebox';
import { nameKey } from '../common/text.js';
import { defineEvent, type EventOf } from '../core/events.js';
import { Id } from '../core/shapes.js';
import type { Analysis } from './letter.js';
import { Message } from './mail.answers.js';

export const inboxTopic = (agentName: string): string => `inbox ${nameKey(agentName)}`;
export const ackTopic = (messageId: number): string => `ack ${messageId}`;

export const MessageSent = defineEvent({
  type: 'message.sent',
  version: 1,
  shape: Type.Omit(Message, ['created_at']),
  isQuiet: true,
  topics: ({ data }) => [...data.to, ...data.cc].map(inboxTopic),
});
/** `analysis` is not stored: it spares the projections their work while the project is locked. */
export type MessageSent = EventOf<typeof MessageSent> & { analysis?: Analysis };

const receipt = { message_id: Id, agent_name: Type.String() };

/** Recorded only the first time, as is `message.acked`: the mailbox counters rely on that. */
const MessageRead = defineEvent({
  type: 'message.read',
  version: 1,
  shape: Type.Object({ ...receipt, withdrawn: Type.Optional(Type.Literal(true)) }),
  isQuiet: true,
});

export const MessageAcked = defineEvent({
  type: 'message.acked',
  version: 1,
  shape: Type.Object({ ...receipt, was_owed: Type.Boolean() }),
  topics: ({ data }) => [ackTopic(data.message_id)],
});

export const MAIL_EVENTS = [MessageSent, MessageRead, MessageAcked];

const pin = Type.Object({ message_id: Id });

export const PIN_EVENTS = [
  defineEvent({ type: 'message.pinned', version: 1, shape: pin }),
  defineEvent({ type: 'message.unpinned', version: 1, shape: pin }),
];

export type PinEvent = EventOf<(typeof PIN_EVENTS)[number]>;

export type ReceiptEvent = EventOf<typeof MessageRead | typeof MessageAcked>;
export type MessageAcked = EventOf<typeof MessageAcked>;
