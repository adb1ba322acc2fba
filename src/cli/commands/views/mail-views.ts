import { counted, fromNow, indented, oneLine } from '../../../common/plain-text.js';
import type {
  InboxAnswer,
  Message,
  MessageAnswer,
  MessageHeader,
  Receipt,
  ReceiptsAnswer,
  SearchAnswer,
  SentAnswer,
  TrackedAnswer,
} from '../../../mail/mail.answers.js';
import type { Summary, ThreadAnswer, ThreadsAnswer } from '../../../threads/threads.answers.js';
import { paragraphs, section, table } from '../../system/layout.js';

type Times = Pick<Receipt, 'read_at' | 'acked_at' | 'withdrawn'>;

const stateOf = ({ read_at, acked_at, withdrawn }: Times): string =>
  withdrawn ? 'no longer true' : acked_at ? 'acked' : read_at ? 'read' : 'unread';

const statesOf = (receipts: Receipt[]): string =>
  receipts.map((receipt) => `${receipt.agent_name} (${stateOf(receipt)})`).join(', ');

const headline = ({ id, sender_name, importance, subject }: MessageHeader): string =>
  `#${id} from ${sender_name} (${importance}): ${oneLine(subject)}`;

export function showMessage(
  message: Message & Partial<Times> & { body_truncated?: boolean },
): string {
  const { id, to, cc, thread_id, body_md, ack_required, created_at } = message;
  const facts = [
    to.length > 0 && `to ${to.join(', ')}`,
    cc.length > 0 && `cc ${cc.join(', ')}`,
    `thread ${thread_id}`,
    fromNow(created_at),
    ack_required && 'ack required',
    message.read_at !== undefined && stateOf(message as Times),
  ];
  return [
    headline(message),
    facts.filter(Boolean).join(' · '),
    indented(body_md),
    message.body_truncated && `(cut short; \`agent-mail message ${id}\` has it all)`,
  ]
    .filter(Boolean)
    .join('\n');
}

export const more = (hasMore: boolean, flag: string): string =>
  hasMore ? `There are more: use ${flag}.` : '';

export function inboxView({ messages, has_more, counts, attention }: InboxAnswer): string {
  return paragraphs(
    ...messages.map(showMessage),
    section('Also needing attention', attention.map(headline)),
    more(has_more, '--limit, --before-id or --after-id'),
    `${counted(counts.total, 'message')}, ${counts.unread} unread, ${counts.needs_ack} to acknowledge.`,
  );
}

export const sentView = ({ message: { id, to, cc, thread_id } }: SentAnswer): string =>
  `Sent #${id} to ${[...to, ...cc].join(', ') || 'nobody yet'} in thread ${thread_id}.`;

export const messageView = ({ message, receipts }: MessageAnswer): string =>
  paragraphs(showMessage(message), `Receipts: ${statesOf(receipts)}`);

export const ackView = ({ receipts }: ReceiptsAnswer): string =>
  `Acknowledged ${receipts.map(({ message_id }) => `#${message_id}`).join(', ')}.`;

export function trackedView({ messages, has_more }: TrackedAnswer): string {
  const listed = table(
    messages,
    {
      id: ({ id }) => id,
      sent: ({ created_at }) => fromNow(created_at),
      from: ({ sender_name }) => sender_name,
      to: ({ receipts }) => oneLine(statesOf(receipts), 60),
      subject: ({ subject }) => subject,
    },
    'No messages.',
  );
  return paragraphs(listed, more(has_more, `--before-id ${messages.at(-1)?.id}`));
}

export function searchView({ messages, has_more, approximate }: SearchAnswer): string {
  if (messages.length === 0) return 'Nothing matches.';
  return paragraphs(
    approximate && 'Nothing matches exactly. These come close:',
    ...messages.map((found) => `${headline(found)}\n    ${oneLine(found.snippet)}`.trimEnd()),
    more(has_more, '--limit, or --sort newest with --before-id'),
  );
}

export function threadsView({ threads, has_more }: ThreadsAnswer): string {
  const listed = table(
    threads,
    {
      thread: ({ thread_id }) => thread_id,
      messages: ({ message_count }) => message_count,
      latest: ({ last_at }) => fromNow(last_at),
      participants: ({ participants }) => oneLine(participants.join(', '), 40),
      subject: ({ subject }) => subject,
    },
    'No threads.',
  );
  return paragraphs(listed, more(has_more, `--before-id ${threads.at(-1)?.last_message_id}`));
}

export const threadView = ({ messages, has_more }: ThreadAnswer): string =>
  paragraphs(
    ...messages.map(({ receipts, ...message }) =>
      receipts ? messageView({ message, receipts }) : showMessage(message),
    ),
    more(has_more, `--after-id ${messages.at(-1)?.id}`),
  );

export function summaryView(summary: Summary): string {
  const { thread_id, subject, message_count, participants, last_at } = summary;
  return paragraphs(
    `${thread_id}: ${oneLine(subject)}\n${counted(message_count, 'message')} among ${participants.join(', ')}; the latest ${fromNow(last_at)}`,
    section(
      'Key points',
      summary.key_points.map(({ text, message_id }) => `${text} (#${message_id})`),
    ),
    section(
      'Action items',
      summary.action_items.map(({ text, done }) => `[${done ? 'x' : ' '}] ${text}`),
    ),
    section(
      'Open questions',
      summary.open_questions.map(
        ({ agent_name, text, message_id }) => `for ${agent_name}: ${text} (#${message_id})`,
      ),
    ),
    section('Files', summary.files_mentioned),
    section(
      'Awaiting an ack',
      summary.awaiting_ack.map(({ agent_name, message_id }) => `${agent_name} (#${message_id})`),
    ),
    section('Awaiting a reply', summary.awaiting_reply),
    summary.truncated && `This is cut short; \`agent-mail thread\` has it all.`,
  );
}
