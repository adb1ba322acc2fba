import { unique } from '../core/collections.js';
import { excerpt } from '../core/text.js';
import { PAGE_CHARACTERS } from '../mail/body-budget.js';
import { IMPORTANCES } from '../mail/importance.js';
import type { Message } from '../mail/mail.answers.js';
import { outlineOf } from '../mail/markdown/outline.js';
import { filesIn } from './mentioned-files.js';
import type { Summary } from './threads.answers.js';
import type { Thread } from './threads.entities.js';

const SUMMARY_BYTES = 8000;
/** More entries than this could never fit, so no list is read or kept past it. */
export const LONGEST_LIST = 300;

const TEXT_CHARACTERS = 240;

export interface ThreadFacts {
  thread: Thread;
  /** The first message and the newest ones, oldest first. */
  messages: Message[];
  actionItems: Summary['action_items'];
  awaitingAck: Summary['awaiting_ack'];
}

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** Drops entries until the summary fits: first the least useful, and open items last. */
function fit(summary: Summary): void {
  let excess = bytesOf(summary) - (SUMMARY_BYTES - 1);
  const shrink = <T>(
    list: T[],
    keep: number,
    pick: (list: T[]) => number = () => list.length - 1,
  ): void => {
    while (excess > 0 && list.length > keep && pick(list) >= 0) {
      excess -= bytesOf(list.splice(pick(list), 1)[0]) + Math.min(list.length, 1);
      summary.truncated = true;
    }
  };
  for (const keep of [10, 1]) {
    // The opening and the newest points say the most, so the ones between go first.
    shrink(summary.key_points, keep - 1, (points) => Math.min(3, points.length - 1));
    shrink(summary.action_items, 0, (items) => items.findIndex(({ done }) => done));
    shrink(summary.files_mentioned, keep - 1);
    for (const names of [summary.latest.cc, summary.latest.to, summary.participants])
      shrink(names, keep);
  }
  for (const keep of [10, 0]) {
    for (const open of [summary.awaiting_ack, summary.awaiting_reply, summary.action_items])
      shrink<unknown>(open, keep);
  }
}

/** What a thread decided and what is still open, with no model and in under 8 KB. */
export function summarise({ thread, messages, actionItems, awaitingAck }: ThreadFacts): Summary {
  let truncated =
    messages.length < thread.message_count ||
    messages.some(({ body_md }) => body_md.length > PAGE_CHARACTERS);
  const brief = (text: string): string => {
    const short = excerpt(text, TEXT_CHARACTERS);
    truncated ||= short !== text;
    return short;
  };
  const outlines = messages.map(({ id, body_md }) => ({ id, ...outlineOf(body_md) }));
  const points = new Map(
    outlines.flatMap(({ id, points }) =>
      points.map((text) => [text, { text: brief(text), message_id: id }] as const),
    ),
  );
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
    key_points: [...points.values()].filter(
      (_, index) => index < LONGEST_LIST || index >= points.size - LONGEST_LIST,
    ),
    action_items: actionItems.map((item) => ({ ...item, text: brief(item.text) })),
    files_mentioned: unique(outlines.flatMap(({ prose }) => prose.flatMap(filesIn))),
    awaiting_ack: [...awaitingAck],
    awaiting_reply: thread.participants.filter((name) => thread.owes_reply[name] === true),
    latest: {
      ...latest,
      to: [...latest.to],
      cc: [...latest.cc],
      subject: brief(latest.subject),
      body_md: latestBody,
      body_truncated: latestBody !== latest.body_md,
    },
    truncated,
  };
  fit(summary);
  return summary;
}
