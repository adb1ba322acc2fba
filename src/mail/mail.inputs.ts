import {
  agentName,
  AgentWriteInput,
  anyName,
  PageSize,
  ProjectInput,
  Wait,
  WriteInput,
} from '../core/common.inputs.js';
import type { Default } from '../core/defaults.js';
import {
  choice,
  cursor,
  flag,
  id,
  integer,
  line,
  listOf,
  markdown,
  nameOf,
  time,
  type FieldKind,
} from '../core/field-kinds.js';
import { Needed, Optional } from '../core/input.js';
import { IMPORTANCES, type Importance } from '../protocol/importance.js';
import { LIMITS } from '../protocol/limits.js';

export const EVERYONE = '*';
const INBOX_STATUSES = ['all', 'unread', 'needs_ack', 'open'] as const;
export type InboxStatus = (typeof INBOX_STATUSES)[number];

export const threadName = nameOf('_.@:#/-');
export const importance = choice(IMPORTANCES);

const recipient: FieldKind = {
  ...agentName,
  fault: (value) => (value === EVERYONE ? undefined : agentName.fault(value)),
};
const recipients = listOf(recipient, LIMITS.recipients);
const copies = listOf(recipient, LIMITS.recipients, 0);

export const Subject = (): PropertyDecorator => Needed(line, 'One line, up to 2,000 characters.');
export const InThread = (): PropertyDecorator =>
  Optional(threadName, 'A thread to join or begin, such as POL-358.');
export const FullBodies = (): PropertyDecorator =>
  Optional(
    flag,
    "Return whole bodies, up to 4 MiB a page; otherwise a page's bodies share 16,000 characters.",
  );
const BeforeId = (): PropertyDecorator =>
  Optional(cursor, 'Only messages with a lower id: the next page.');
const Peek = (): PropertyDecorator => Optional(flag, 'Look without counting as a sign of life.');
const From = (): PropertyDecorator => Optional(anyName, 'Only mail from this agent.');
const OnlyThread = (): PropertyDecorator => Optional(threadName, 'Only mail in this thread.');
const MinImportance = (): PropertyDecorator =>
  Optional(importance, 'Only mail at least this important.');

class LetterInput extends WriteInput {
  @Needed(agentName, 'Your agent name.')
  sender_name!: string;

  @Optional(copies, 'Agents who get a copy and owe no ack.')
  cc?: string[];

  @Optional(flag, 'Ask each agent in `to` to acknowledge.')
  ack_required: Default<boolean> = false;
}

export class SendInput extends LetterInput {
  @Needed(recipients, 'Up to 500 agent names; "*" is every other active or idle agent.')
  to!: string[];

  @Subject()
  subject!: string;

  @Optional(markdown, 'Markdown, up to 256 KiB.')
  body_md: Default<string> = '';

  @Optional(importance, 'How soon it needs attention.')
  importance: Default<Importance> = 'normal';

  @InThread()
  thread_id?: string;

  @Optional(flag, 'Refuse a recipient that has not started, instead of keeping the mail for it.')
  strict: Default<boolean> = false;

  @Optional(flag, 'Show it to every agent that starts, until it is unpinned; at most 10 at a time.')
  pin?: boolean;
}

export class ReplyInput extends LetterInput {
  @Needed(id, 'The message to answer.')
  message_id!: number;

  @Needed(markdown, 'Markdown, up to 256 KiB.')
  body_md!: string;

  @Optional(flag, "Also copy the message's other recipients.")
  reply_all: Default<boolean> = false;

  @Optional(recipients, "Replaces the usual recipient, the message's sender.")
  to?: string[];

  @Optional(importance, "By default the message's own.")
  importance?: Importance;

  @Optional(flag, 'Also acknowledge the message.')
  ack?: boolean;

  @Optional(flag, 'Refuse a recipient that has not started, unless the message has it too.')
  strict?: boolean;
}

export class UnpinInput extends AgentWriteInput {
  @Needed(id, 'The pinned message.')
  message_id!: number;
}

export class ReceiptInput extends AgentWriteInput {
  @Optional(id, 'One message; or give message_ids.')
  message_id?: number;

  @Optional(listOf(id, LIMITS.idsPerCall), 'Up to 1,000 messages.')
  message_ids?: number[];
}

class MailPageInput extends ProjectInput {
  @BeforeId()
  before_id?: number;

  @PageSize()
  limit: Default<number> = 20;
}

class MailboxInput extends MailPageInput {
  @Needed(agentName, 'Your agent name.')
  agent_name!: string;

  @FullBodies()
  full: Default<boolean> = false;

  @Peek()
  peek: Default<boolean> = false;
}

export class InboxInput extends MailboxInput {
  @Optional(
    choice(INBOX_STATUSES),
    '`open` is unread or awaiting your ack. Default: `all`; `unread` when waiting without after_id.',
  )
  status?: InboxStatus;

  @MinImportance()
  min_importance?: Importance;

  @From()
  from?: string;

  @OnlyThread()
  thread_id?: string;

  @Optional(cursor, 'Only messages with a higher id, oldest first.')
  after_id?: number;

  @Wait('min_count messages match')
  wait?: number;

  @Optional(integer(1, LIMITS.idsPerCall), 'How many matching messages end the wait.')
  min_count: Default<number> = 1;
}

export class OutboxInput extends MailboxInput {
  @Optional(flag, 'Only messages that someone has yet to acknowledge.')
  awaiting_ack: Default<boolean> = false;
}

export class RecentInput extends MailPageInput {
  @Optional(flag, 'Only messages that await an ack, or are high or urgent and unread.')
  needs_attention: Default<boolean> = false;

  @Optional(flag, 'Only pinned messages.')
  pinned: Default<boolean> = false;

  @OnlyThread()
  thread_id?: string;

  @Optional(time, 'Only mail sent at or before this RFC 3339 time.')
  until?: string;

  @FullBodies()
  full: Default<boolean> = false;
}

export class MessageInput extends ProjectInput {
  @Needed(id, "The message's id.")
  id!: number;

  @Wait('every agent in `to` has acknowledged')
  wait?: number;

  @Optional(agentName, 'Your agent name, so that a wait does not count as silence.')
  agent_name?: string;
}

export class SearchInput extends MailPageInput {
  @Needed(line, 'Words that must all match; "a phrase", or, -word and prefix* work.')
  query!: string;

  @From()
  from?: string;

  @Optional(anyName, 'Only mail sent or copied to this agent.')
  to?: string;

  @OnlyThread()
  thread_id?: string;

  @MinImportance()
  min_importance?: Importance;

  @Optional(time, 'Only mail sent at or after this RFC 3339 time.')
  since?: string;

  @Optional(
    choice(['relevance', 'newest']),
    'Relevance ranks the newest 200 matches; `newest` with before_id reaches all.',
  )
  sort: Default<'relevance' | 'newest'> = 'relevance';
}
