// Which of several hooks tells the agent something, so that it hears each thing once.
import type { MessageHeader } from '../../mail/mail.answers.js';
import type { Moment } from '../clients/adapter.js';
import { isWithin } from '../system/clock.js';
import type { Decision } from '../system/journal.js';
import { digestOf } from '../system/short-digest.js';
import type { ActorState, SessionEvent, Topic } from './session.events.js';
import { answersAt, type SessionState } from './session.state.js';

/** Clients end a hook after this, so a briefing that has taken longer will never be given. */
const LONGEST_HOOK_MS = 10_000;

/** With its time, since ids begin again in a new database. */
export const mailKey = ({ id, created_at }: MessageHeader): string =>
  `${id}-${Date.parse(created_at)}`;

export const wasTold = ({ told }: ActorState, topic: Topic, subject: string): boolean =>
  told[topic]?.includes(subject) ?? false;

export function tellOnce<T>(
  actor: ActorState,
  topic: Topic,
  items: T[],
  subjectOf: (item: T) => string,
): Decision<SessionEvent> & { fresh: T[] } {
  const fresh = items.filter((item) => !wasTold(actor, topic, subjectOf(item)));
  const subjects = fresh.map(subjectOf);
  return { fresh, events: fresh.length > 0 ? [{ type: 'told', topic, subjects }] : [] };
}

/** Leaves a line for the person, unless it has been left before. */
export function remarkOnce(session: SessionState, text: string): Decision<SessionEvent> {
  const { events } = tellOnce(session, 'remark', [text], digestOf);
  return { events: events.flatMap((told) => [told, { type: 'remarked', text }]) };
}

export const showRemarks = ({
  remarks,
}: SessionState): Decision<SessionEvent> & { remarks: string[] } => ({
  remarks,
  events: remarks.length > 0 ? [{ type: 'remarks-shown' }] : [],
});

/** The first install to ask answers an event, and any repeat of it. */
export function answerOnce(
  session: SessionState,
  now: number,
  { hookEvent, install }: { hookEvent: string; install: string },
): Decision<SessionEvent> & { answers: boolean } {
  const first = answersAt(session, now).find((each) => each.hookEvent === hookEvent);
  if (first) return { answers: first.install === install, events: [] };
  return { answers: true, events: [{ type: 'answered', hookEvent, install }] };
}

/** A hook that could brief the agent. */
export interface Briefer {
  moment: Moment;
  /** When the hook's process began. */
  begunAt: number;
  /** Whether even an agent that has been briefed is due another, as at a start. */
  isDue: boolean;
  startsBesidePrompt?: boolean;
}

/** Whether a hook is to brief the agent. Of those that run at the same time, one does. */
export function takeBriefing(
  { briefing }: ActorState,
  now: number,
  { moment, begunAt, isDue, startsBesidePrompt }: Briefer,
): Decision<SessionEvent> {
  const taken: Decision<SessionEvent> = { events: [{ type: 'briefing-taken', moment }] };
  if (!briefing) return taken;
  const isRecent = isWithin(LONGEST_HOOK_MS, briefing.takenAt, now);
  if (briefing.givenAt === undefined) return isRecent ? { events: [] } : taken;
  const isPair = [briefing.moment, moment].sort().join() === 'prompt,start';
  const ranBeside = isRecent && (briefing.givenAt >= begunAt || (startsBesidePrompt && isPair));
  return isDue && !ranBeside ? taken : { events: [] };
}
