import { Type, type Static } from '@sinclair/typebox';
import { Answer, Id, Nullable, OneOf, Strings, Time, TimedOut } from '../core/shapes.js';
import { IMPORTANCES } from '../protocol/importance.js';

export const Message = Type.Object({
  id: Id,
  thread_id: Type.String(),
  reply_to: Nullable(Id),
  sender_name: Type.String(),
  to: Strings,
  cc: Strings,
  subject: Type.String(),
  body_md: Type.String(),
  importance: OneOf(IMPORTANCES),
  ack_required: Type.Boolean(),
  created_at: Time,
});
export type Message = Static<typeof Message>;

export const MessageHeader = Type.Omit(Message, ['body_md']);
export type MessageHeader = Static<typeof MessageHeader>;

export const ListedMessage = Type.Object({ ...Message.properties, body_truncated: Type.Boolean() });
export type ListedMessage = Static<typeof ListedMessage>;

const receiptTimes = {
  read_at: Nullable(Time),
  acked_at: Nullable(Time),
  withdrawn: Type.Optional(
    Type.Boolean({
      description: 'A notice that stopped being true while unread. It counts as read.',
    }),
  ),
};

export const Receipt = Type.Object({
  message_id: Id,
  agent_name: Type.String(),
  ...receiptTimes,
  ack_waived: Type.Optional(
    Type.Boolean({ description: 'The agent was retired while it owed this ack.' }),
  ),
});
export type Receipt = Static<typeof Receipt>;

const receipts = Type.Array(Receipt);
const has_more = Type.Boolean();

export const Counts = Type.Object({
  total: Type.Integer(),
  unread: Type.Integer(),
  needs_ack: Type.Integer(),
});
export type Counts = Static<typeof Counts>;

export const InboxAnswer = Answer({
  messages: Type.Array(Type.Object({ ...ListedMessage.properties, ...receiptTimes })),
  has_more,
  counts: Counts,
  attention: Type.Array(Type.Object({ ...MessageHeader.properties, ...receiptTimes })),
  timed_out: TimedOut,
});
export type InboxAnswer = Static<typeof InboxAnswer>;

export const SentAnswer = Answer({ message: Message });
export type SentAnswer = Static<typeof SentAnswer>;

export const UnpinAnswer = Answer({
  unpinned: Type.Boolean({ description: 'false if it was not pinned.' }),
});
export type UnpinAnswer = Static<typeof UnpinAnswer>;

export const ReceiptsAnswer = Answer({ receipts });
export type ReceiptsAnswer = Static<typeof ReceiptsAnswer>;

export const MessageAnswer = Answer({ message: Message, receipts, timed_out: TimedOut });
export type MessageAnswer = Static<typeof MessageAnswer>;

export const TrackedAnswer = Answer({
  messages: Type.Array(Type.Object({ ...ListedMessage.properties, receipts })),
  has_more,
});
export type TrackedAnswer = Static<typeof TrackedAnswer>;

export const SearchAnswer = Answer({
  messages: Type.Array(
    Type.Object({
      ...MessageHeader.properties,
      snippet: Type.String(),
      highlights: Type.Array(Type.String(), {
        description: 'The words that matched, as the subject and snippet spell them.',
      }),
    }),
  ),
  has_more,
  approximate: Type.Boolean(),
});
export type SearchAnswer = Static<typeof SearchAnswer>;
