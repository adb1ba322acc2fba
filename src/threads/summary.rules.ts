import { entry, unique } from '../common/collections.js';
import { excerpt, jsonBytes } from '../common/text.js';
import { PAGE_CHARACTERS } from '../mail/body-budget.js';
import { questionsIn } from '../mail/gist/gist.js';
import type { Message } from '../mail/mail.answers.js';
import { outlineOf } from '../mail/markdown/outline.js';
import { IMPORTANCES } from '../protocol/importance.js';
import { keyPointsOf } from './key-points.rules.js';
import { filesIn } from './mentioned-files.js';
import type { Summary } from './threads.answers.js';
import type { Thread } from './threads.entities.js';

const SUMMARY_BYTES = 8000;
/** More entries than this could never fit, so no list is read or kept past it. */
export const LONGEST_LIST = 300;

/** How many messages of each kind are read, and how many open questions. */
export const NEWEST = 50;

const TEXT_CHARACTERS = 240;

export interface ThreadFacts {
  thread: Thread;
  /** The first message, and the newest ones: of all, of the notable and of those that ask. Oldest first. */
  messages: Message[];
  actionItems: Summary['action_items'];
  awaitingAck: Summary['awaiting_ack'];
  questions: Summary['awaiting_ack'];
  retired?: string[];
}

/** Drops entries until the summary fits: first the least useful, and open items last. */
function fit(summary: Summary): void {
  let excess = jsonBytes(summary) - (SUMMARY_BYTES - 1);
  const shrink = <T>(
    list: T[],
    keep: number,
    pick: (list: T[]) => number = () => list.length - 1,
  ): void => {
    while (excess > 0 && list.length > keep && pick(list) >= 0) {
      excess -= jsonBytes(list.splice(pick(list), 1)[0]) + Math.min(list.length, 1);
      summary.truncated = true;
    }
  };
  for (const keep of [10, 1]) {
    shrink(summary.action_items, 0, (items) => items.findIndex(({ done }) => done));
    shrink(summary.files_mentioned, keep - 1);
    shrink(summary.key_points, Math.ceil(keep / 2));
    for (const names of [summary.latest.cc, summary.latest.to, summary.participants])
      shrink(names, keep);
  }
  for (const keep of [10, 0]) {
    for (const open of [
      summary.awaiting_ack,
      summary.awaiting_reply,
      summary.open_questions,
      summary.action_items,
    ])
      shrink<unknown>(open, keep);
  }
  shrink(summary.key_points, 0);
}

/** What a thread decided and what is still open, with no model and in under 8 KB. */
export function summarise({
  thread,
  messages,
  actionItems,
  awaitingAck,
  retired = [],
  questions,
}: ThreadFacts): Summary {
  let truncated =
    messages.length < thread.message_count ||
    questions.length === NEWEST ||
    messages.some(({ body_md }) => body_md.length > PAGE_CHARACTERS);
  const brief = (text: string): string => {
    const short = excerpt(text, TEXT_CHARACTERS);
    truncated ||= short !== text;
    return short;
  };
  const outlines = messages.map((message) => ({ ...message, ...outlineOf(message.body_md) }));
  const { points, hasMore } = keyPointsOf(outlines);
  const asked = new Map<number, string>();
  const askedIn = (messageId: number): string =>
    entry(asked, messageId, () => {
      const message = outlines.find(({ id }) => id === messageId)!;
      const sentences = questionsIn(message, message).map((each) => each.trim());
      // A reply's subject does not say what it wants.
      return (
        sentences.join(' ') || (message.reply_to && message.points[0]?.text) || message.subject
      );
    });
  const latest = messages.at(-1)!;
  const latestBody = excerpt(latest.body_md, TEXT_CHARACTERS);

  const summary: Summary = {
    thread_id: thread.thread_id,
    subject: brief(thread.subject),
    participants: [...thread.participants],
    message_count: thread.message_count,
    first_at: thread.first_at,
    last_at: thread.last_at,
    importance: IMPORTANCES[thread.importance_rank]!,
    key_points: points.map(({ text, message_id }) => ({ text: brief(text), message_id })),
    action_items: actionItems.map((item) => ({ ...item, text: brief(item.text) })),
    files_mentioned: unique(outlines.flatMap(({ prose }) => prose.flatMap(filesIn))),
    awaiting_ack: [...awaitingAck],
    awaiting_reply: thread.participants.filter(
      (name) => thread.owes_reply[name] === true && !retired.includes(name),
    ),
    // One that came up between the two reads has no message here.
    open_questions: questions
      .filter(({ message_id }) => messages.some(({ id }) => id === message_id))
      .map((open) => ({ ...open, text: brief(askedIn(open.message_id)) })),
    latest: {
      ...latest,
      to: [...latest.to],
      cc: [...latest.cc],
      subject: brief(latest.subject),
      body_md: latestBody,
      body_truncated: latestBody !== latest.body_md,
    },
    truncated: truncated || hasMore,
  };
  fit(summary);
  return summary;
}
