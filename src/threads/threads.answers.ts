import { type Static, Type } from '@sinclair/typebox';
import { Answer, Id, Strings, Time } from '../core/shapes.js';
import { ListedMessage, Message, MessageHeader, Receipt } from '../mail/mail.answers.js';

const overview = {
  thread_id: Type.String(),
  subject: Type.String(),
  participants: Strings,
  message_count: Type.Integer(),
  last_at: Time,
};

export const ThreadsAnswer = Answer({
  threads: Type.Array(Type.Object({ ...overview, last_message_id: Id })),
  has_more: Type.Boolean(),
});
export type ThreadsAnswer = Static<typeof ThreadsAnswer>;

export const ThreadAnswer = Answer({
  thread_id: Type.String(),
  messages: Type.Array(
    Type.Object({ ...ListedMessage.properties, receipts: Type.Optional(Type.Array(Receipt)) }),
  ),
  has_more: Type.Boolean(),
});
export type ThreadAnswer = Static<typeof ThreadAnswer>;

export const Unanswered = Type.Object({
  ...MessageHeader.properties,
  receipts: Type.Array(Receipt),
  awaiting_reply: Type.Array(Type.String(), {
    description:
      'Those whom it asks, who have not replied, written to its sender in its thread, or acknowledged it.',
  }),
});
export type Unanswered = Static<typeof Unanswered>;

export const UnansweredAnswer = Answer({
  messages: Type.Array(Unanswered),
  total: Type.Integer(),
  has_more: Type.Boolean(),
});
export type UnansweredAnswer = Static<typeof UnansweredAnswer>;

export const Summary = Answer({
  ...overview,
  first_at: Time,
  importance: Message.properties.importance,
  key_points: Type.Array(Type.Object({ text: Type.String(), message_id: Id })),
  action_items: Type.Array(
    Type.Object({ text: Type.String(), done: Type.Boolean(), message_id: Id }),
  ),
  files_mentioned: Strings,
  awaiting_ack: Type.Array(Type.Object({ message_id: Id, agent_name: Type.String() })),
  awaiting_reply: Strings,
  open_questions: Type.Array(
    Type.Object({ message_id: Id, agent_name: Type.String(), text: Type.String() }),
  ),
  latest: ListedMessage,
  truncated: Type.Boolean(),
});
export type Summary = Static<typeof Summary>;
