// Whether mail wakes an idle session.
import type { Activity } from '../../agents/agents.answers.js';
import { unique } from '../../common/collections.js';
import { isSameName } from '../../common/text.js';
import type { MessageHeader } from '../../mail/mail.answers.js';
import { heldBack, hourSpent, threadSpent, wakingText } from '../../wording/hook-texts.js';
import { isWithin } from '../system/clock.js';
import type { Decision } from '../system/journal.js';
import type { SessionEvent } from './session.events.js';
import { isAtPrompt, isWorking, type SessionState, type Wake } from './session.state.js';
import { mailKey, wasTold } from './telling.rules.js';

export const [WAKES_A_THREAD, WAKES_AN_HOUR] = [5, 30];
const HOUR_MS = 3_600_000;
/** How long a woken session may take to begin its turn. Mail meanwhile is part of that wake. */
const WAKING_MS = 30_000;
/** Some clients keep an agent going with a prompt, which comes no later than this. */
const KEPT_GOING_MS = 10_000;

const isHourSpent = (wakes: Wake[], now: number): boolean =>
  wakes.filter(({ at }) => isWithin(HOUR_MS, at, now)).length >= WAKES_AN_HOUR;

const isThreadSpent = (wakes: Wake[], { thread_id }: MessageHeader): boolean =>
  wakes.filter(({ threads }) => threads.includes(thread_id)).length >= WAKES_A_THREAD;

/** Whether mail is to the session's own name, cannot wait, and has not been brought up before. */
const isPressing = (session: SessionState, mail: MessageHeader): boolean =>
  mail.to.some((name) => isSameName(name, session.name ?? '')) &&
  (mail.ack_required || mail.importance === 'high' || mail.importance === 'urgent') &&
  !wasTold(session, 'new-mail', mailKey(mail)) &&
  !wasTold(session, 'waking-mail', mailKey(mail));

/** Whether the session is idle. After a wake that failed, none is tried until a hook has run. */
export function awaitsMail(session: SessionState, now: number): boolean {
  const { name, end, pendingWake: wake } = session;
  const isWaking = wake && (wake.hasFailed || isWithin(WAKING_MS, wake.at, now));
  return name !== undefined && !end && !isWaking && isAtPrompt(session, now);
}

/** Whether a prompt is our own text, which some clients pass off as the person's. Only the person's lifts the limits. */
export const isOwnPrompt = (session: SessionState, now: number, prompt: string): boolean =>
  session.wakes.some(({ text }) => prompt.includes(text)) ||
  isWithin(KEPT_GOING_MS, session.keptGoingAt, now);

/** What other agents are shown. `canDeliver` is whether waking is on, and something could deliver a wake. */
export function activityOf(session: SessionState, now: number, canDeliver: boolean): Activity {
  if (isWorking(session, now)) return 'working';
  const canWake = canDeliver && !session.pendingWake?.hasFailed && !isHourSpent(session.wakes, now);
  return canWake ? 'wakeable' : 'at_prompt';
}

/** `text` is set if the unread mail wakes the session. A burst is one wake, which counts once for each thread. */
export function decideWake(
  session: SessionState,
  now: number,
  unread: MessageHeader[],
): Decision<SessionEvent> & { text?: string } {
  const name = session.name!;
  const remarked = (text: string | false | undefined): SessionEvent[] =>
    text && !session.remarks.includes(text) ? [{ type: 'remarked', text }] : [];
  const pressing = unread.filter((each) => awaitsMail(session, now) && isPressing(session, each));
  const mail = pressing.filter(
    (each) => !isHourSpent(session.wakes, now) && !isThreadSpent(session.wakes, each),
  );
  const held = remarked(mail.length < pressing.length && heldBack(name));
  if (mail.length === 0) return { events: held };
  const threads = unique(mail.map(({ thread_id }) => thread_id));
  const text = wakingText(mail.map(({ id }) => id));
  // The last wake that is allowed says so, as no hook may run after it until the person is back.
  const wakes = [...session.wakes, { at: now, threads, text }];
  const spent = mail.find((each) => isThreadSpent(wakes, each));
  const events: SessionEvent[] = [
    ...held,
    { type: 'woken', threads, text },
    { type: 'told', topic: 'waking-mail', subjects: mail.map(mailKey) },
    ...remarked(spent && threadSpent(name, spent.id, WAKES_A_THREAD)),
    ...remarked(isHourSpent(wakes, now) && hourSpent(name, WAKES_AN_HOUR)),
  ];
  return { events, text };
}

/** Hands a wake that the watcher has decided on to one of those who wait to deliver it. */
export const deliverWake = ({
  pendingWake,
}: SessionState): Decision<SessionEvent> & { text?: string } => ({
  text: pendingWake?.text,
  events: pendingWake ? [{ type: 'wake-delivered' }] : [],
});
