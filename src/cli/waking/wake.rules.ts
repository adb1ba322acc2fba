import { unique } from '../../common/collections.js';
import { isSameName } from '../../common/text.js';
import type { MessageHeader } from '../../mail/mail.answers.js';

export const [WAKES_A_THREAD, WAKES_AN_HOUR] = [5, 30];
const HOUR_MS = 3_600_000;

/** One of the wakes since the person's last prompt. */
export interface Wake {
  at: number;
  threads: string[];
}

export const isPressing = (
  name: string,
  { to, importance, ack_required }: MessageHeader,
): boolean =>
  to.some((each) => isSameName(each, name)) &&
  (ack_required || importance === 'high' || importance === 'urgent');

export const isHourSpent = (wakes: Wake[], now: number): boolean =>
  wakes.filter(({ at }) => now - at < HOUR_MS).length >= WAKES_AN_HOUR;

export const isThreadSpent = (wakes: Wake[], { thread_id }: MessageHeader): boolean =>
  wakes.filter(({ threads }) => threads.includes(thread_id)).length >= WAKES_A_THREAD;

/** A burst is one wake, which counts once against each of its threads. */
export const wakeBy = (messages: MessageHeader[], at: number): Wake => ({
  at,
  threads: unique(messages.map(({ thread_id }) => thread_id)),
});
