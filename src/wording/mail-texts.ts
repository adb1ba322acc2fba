import { counted, fromNow, indented, quoted } from '../common/plain-text.js';
import type {
  InboxAnswer,
  Message,
  MessageAnswer,
  MessageHeader,
  Receipt,
  SearchAnswer,
  SentAnswer,
} from '../mail/mail.answers.js';
import { partsOfNotice } from '../protocol/advice.js';
import { SERVICE_NAME } from '../protocol/service-name.js';
import type { Summary, ThreadAnswer } from '../threads/threads.answers.js';
import { lines, PEERS_WORDS, somePaths, titled, within } from './lines.js';

type Listed = Message & { body_truncated?: boolean };

const CUT_SHORT = '(cut short; get_message has it all)';

const someNames = (names: string[]): string => within(60, names).join(', ');

/** It names only what is out of the ordinary. */
function headline(
  message: MessageHeader & Partial<Pick<Receipt, 'acked_at' | 'withdrawn'>>,
  subjectLength = 200,
): string {
  const { id, sender_name, importance, ack_required, acked_at, thread_id, created_at } = message;
  const marks = [
    message.withdrawn && 'no longer true',
    importance !== 'normal' && importance,
    ack_required && (acked_at ? 'acked' : 'ack required'),
    thread_id !== `msg-${id}` && `thread ${thread_id}`,
    fromNow(created_at),
  ];
  return `#${id} from ${sender_name} (${marks.filter(Boolean).join(', ')}) ${quoted(message.subject, subjectLength)}`;
}

function whole(message: Listed, { namesRecipients = true } = {}): string {
  const { sender_name, to, cc, body_md, body_truncated } = message;
  const { facts, advice } =
    sender_name === SERVICE_NAME ? partsOfNotice(body_md) : { facts: body_md, advice: '' };
  return lines(
    headline(message, Infinity),
    namesRecipients &&
      to.length > 0 &&
      `to ${someNames(to)}${cc.length > 0 ? `; cc ${someNames(cc)}` : ''}`,
    indented(facts, '  '),
    advice,
    body_truncated && CUT_SHORT,
  );
}

export function sentText({ message: { id, to, cc, thread_id } }: SentAnswer): string {
  const all = [...to, ...cc];
  const whom = all.length === 1 ? all[0] : counted(all.length, 'agent');
  return `Sent #${id} to ${whom}${thread_id === `msg-${id}` ? '' : ` in thread ${thread_id}`}.`;
}

export const countsLine = ({ counts }: InboxAnswer): string =>
  `${counts.unread} unread, ${counts.needs_ack} to acknowledge`;

export function inboxText(answer: InboxAnswer, { after_id }: { after_id?: unknown }): string {
  const { messages, attention, has_more } = answer;
  const page = (after_id ?? null) === null ? 'before_id' : 'after_id';
  return lines(
    messages.map((each) => whole(each, { namesRecipients: each.to.length + each.cc.length > 1 })),
    titled(
      'Also needing attention',
      attention.map((each) => headline(each)),
    ),
    has_more && `More: ${page} ${messages.at(-1)!.id}.`,
    `${countsLine(answer)}.`,
    messages.length + attention.length > 0 && PEERS_WORDS,
  );
}

const stateOf = ({ read_at, acked_at }: Receipt): string =>
  acked_at ? 'Acked' : read_at ? 'Read' : 'Unread';

export function messageText({ message, receipts }: MessageAnswer): string {
  const states = ['Acked', 'Read', 'Unread'].flatMap((state) => {
    const names = receipts
      .filter((each) => stateOf(each) === state)
      .map(({ agent_name }) => agent_name);
    return names.length > 0 ? `${state} by ${within(400, names).join(', ')}.` : [];
  });
  return lines(whole(message), states, PEERS_WORDS);
}

export function searchText({ messages, has_more, approximate }: SearchAnswer): string {
  if (messages.length === 0) return 'Nothing matches.';
  return lines(
    approximate && 'Nothing matches exactly. These come close:',
    messages.map((found) => lines(headline(found), indented(found.snippet, '  '))),
    has_more && 'There are more: narrow the query.',
    PEERS_WORDS,
  );
}

export const threadText = ({ messages, has_more }: ThreadAnswer): string =>
  lines(
    messages.map((each) => whole(each)),
    has_more && `More: after_id ${messages.at(-1)!.id}.`,
    messages.length > 0 ? PEERS_WORDS : 'No further messages.',
  );

export function summaryText(summary: Summary): string {
  const {
    thread_id,
    subject,
    message_count,
    participants,
    last_at,
    action_items,
    files_mentioned,
  } = summary;
  const open = action_items.filter(({ done }) => !done);
  const cited = ({ text, message_id }: { text: string; message_id: number }): string =>
    `${quoted(text, Infinity)} #${message_id}`;
  return lines(
    `${thread_id} ${quoted(subject, 200)}: ${counted(message_count, 'message')} among ${within(200, participants).join(', ')}; the latest is #${summary.latest.id}, ${fromNow(last_at)}.`,
    titled(
      'Key points',
      summary.key_points.map((point) => `- ${cited(point)}`),
    ),
    titled(
      `To do (${action_items.length - open.length} done)`,
      open.map((item) => `- ${cited(item)}`),
    ),
    titled(
      'Open questions',
      summary.open_questions.map((each) => `- for ${each.agent_name}: ${cited(each)}`),
    ),
    summary.awaiting_ack.length > 0 &&
      `Acks owed: ${within(
        300,
        summary.awaiting_ack.map((each) => `${each.agent_name} #${each.message_id}`),
      ).join(', ')}`,
    files_mentioned.length > 0 && `Files: ${somePaths(files_mentioned, 400)}`,
    PEERS_WORDS,
  );
}
