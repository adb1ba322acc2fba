// What a session knows: the fold of its journal.
import { unique } from '../../common/collections.js';
import type { Link } from '../checkout/file-names.js';
import { isWithin } from '../system/clock.js';
import type {
  ActorState,
  BackgroundProcess,
  Dialog,
  Hooked,
  Identity,
  LapseKind,
  SessionEvent,
  Subagent,
} from './session.events.js';

/** No client's hook tells of every interruption, so a turn that has gone this quiet is over. */
const [QUIET_MS, QUIET_IN_SHELL_MS] = [5 * 60_000, 2 * 3_600_000];
/** A background process registers three times in this time, unless it is stuck or the machine sleeps. */
export const STALE_MS = 60_000;
/** An edit's hook comes no later than this after the edit, unless the machine is very busy. */
const EDIT_MS = 5000;
/** Another tool that ends this soon after a dialog opened may have been called together with that one. */
const BESIDE_MS = 60_000;
/** No hook of the same event is still running after this. */
const ANSWERED_FOR_MS = 30_000;
/** Every hook reads the state, so the oldest subjects of a topic, and of subagents without a name, are dropped. */
const [MOST_TOLD, MOST_NAMELESS] = [5000, 100];

/** A time in which one of the session's tools could change files. */
export interface ToolRun {
  /** Set for an edit whose files its hook checked beforehand. */
  wasChecked?: boolean;
  from: number;
  until: number;
}

export interface Wake {
  at: number;
  threads: string[];
  text: string;
}

export interface SessionState extends ActorState, Partial<Identity> {
  subagents: Subagent[];
  delegations: string[];
  end?: { at: number; cause: 'exit' | 'clear' | 'crash' | 'replaced' };
  /** The session that has replaced this one, after /clear. */
  next?: string;
  /** With `subagent` the session is at its prompt, and a subagent works on. */
  turn?: 'working' | 'prompt' | 'subagent';
  lastHookAt: number;
  dialogs: Dialog[];
  toolRuns: ToolRun[];
  hasTurnReservations?: boolean;
  /** Which install has answered each recent event. */
  answered: { hookEvent: string; install: string; at: number }[];
  /** The links that git tracks, from the first edit after a start. */
  links?: Link[];
  /** Where its subagents work, if that is another worktree. */
  worktrees: string[];
  personsLapse?: LapseKind;
  /** Lines that the next hook shows the person, as a background process has no screen. */
  remarks: string[];
  background: Partial<Record<BackgroundProcess, { pid: number; at: number }>>;
  /** The wakes since the person's last prompt. */
  wakes: Wake[];
  /** The last wake, until it is delivered or a hook runs. */
  pendingWake?: Wake & { hasFailed?: boolean };
  /** When a hook last kept the agent from stopping. */
  keptGoingAt?: number;
}

/** A session that has started. One that no hook has started yet has only a `SessionState`. */
export type Session = SessionState & Identity;

export const hasStarted = (state: SessionState): state is Session => state.project !== undefined;

export const latestFirst = (a: SessionState, b: SessionState): number =>
  (b.end?.at ?? b.lastHookAt) - (a.end?.at ?? a.lastHookAt);

const NEW_ACTOR: ActorState = { names: [], told: {} };

export const NEW_SESSION: SessionState = {
  ...NEW_ACTOR,
  subagents: [],
  delegations: [],
  lastHookAt: 0,
  dialogs: [],
  toolRuns: [],
  answered: [],
  worktrees: [],
  remarks: [],
  background: {},
  wakes: [],
};

export const actorIn = (state: SessionState, subagent: string | undefined): ActorState =>
  subagent === undefined
    ? state
    : (state.subagents.find((each) => each.subagent === subagent) ?? NEW_ACTOR);

const placeOfCheck = ({ checkedEdits = [] }: ActorState, { edit }: Hooked): number =>
  checkedEdits.findIndex((each) => each === edit);

function changeOfTools(actor: ActorState, event: Hooked, at: number): Partial<ActorState> {
  const { moment, tool, words = [] } = event;
  const writesAnywhere = tool === 'shell' || tool === 'other';
  if (moment === 'beforeTool')
    return {
      ...(tool === 'shell' && { shell: { since: at, words } }),
      ...(writesAnywhere && { writingSince: actor.writingSince ?? at }),
    };
  const ended = placeOfCheck(actor, event);
  return {
    shell: undefined,
    // An edit that was declined reports no end, so any event but a tool's ends them all.
    checkedEdits: tool && actor.checkedEdits?.filter((_, place) => place !== ended),
    writingSince: tool && !writesAnywhere ? actor.writingSince : undefined,
  };
}

function changeOfActor(actor: ActorState, event: SessionEvent, at: number): Partial<ActorState> {
  const { name, names, briefing, told } = actor;
  switch (event.type) {
    case 'named':
      return { name: event.name, names: unique([...names, event.name]), renaming: undefined };
    case 'renaming':
      return {
        name: event.name,
        names: unique([...names, event.name]),
        renaming: actor.renaming ?? { from: name },
      };
    case 'name-used':
      return { names: unique([...names, event.name]) };
    case 'name-left':
      return {
        names: names.filter((each) => each !== event.name),
        ...(name === event.name && { name: actor.renaming?.from, renaming: undefined }),
      };
    case 'briefing-taken':
      return { briefing: { moment: event.moment, takenAt: at } };
    case 'briefing-given':
      return { briefing: briefing && { ...briefing, givenAt: at } };
    case 'briefing-lost':
    case 'ended':
      return { briefing: undefined };
    case 'hooked':
      return { ...changeOfTools(actor, event, at), hookedAt: at };
    case 'tool-denied':
      return { shell: undefined, writingSince: undefined };
    case 'edit-checked':
      return { checkedEdits: [...(actor.checkedEdits ?? []), event.edit] };
    case 'told':
      return {
        told: {
          ...told,
          [event.topic]: [...(told[event.topic] ?? []), ...event.subjects].slice(-MOST_TOLD),
        },
      };
    case 'agent-told-of-lapse':
      return { agentsLapse: event.kind };
    case 'agent-told-of-recovery':
      return { agentsLapse: undefined };
    default:
      return {};
  }
}

/** The run that a hook shows to be over, if it does. */
function runEndedBy(event: Hooked, actor: ActorState, until: number): ToolRun[] {
  const { moment, tool } = event;
  if ((moment !== 'afterTool' && moment !== 'toolFailed') || !tool || tool === 'read') return [];
  const shortly = until - EDIT_MS;
  if (placeOfCheck(actor, event) >= 0) return [{ wasChecked: true, from: shortly, until }];
  // Most clients call no hook before a tool that we do not know, and on a busy machine this hook comes late.
  const from = actor.writingSince ?? Math.min(actor.hookedAt ?? until, shortly);
  return [{ from: from > until ? shortly : from, until }];
}

function changeOfTurn(
  state: SessionState,
  { moment, subagent, isCompaction, isAutomatic }: Hooked & SessionEvent,
  lastHookAt: number,
): Partial<SessionState> {
  if (moment === 'end' || moment === 'compact' || isCompaction) return {};
  const rests = moment === 'start' || moment === 'stop';
  if (subagent !== undefined)
    return rests
      ? {}
      : { lastHookAt, turn: state.turn === 'prompt' ? 'subagent' : (state.turn ?? 'working') };
  const wakes = moment === 'prompt' && !isAutomatic ? [] : state.wakes;
  return { lastHookAt, turn: rests ? 'prompt' : 'working', wakes, pendingWake: undefined };
}

/**
 * The dialogs still open after a hook. Most clients do not report an answer, so an actor's next hook closes its
 * dialog, and a typed prompt closes them all.
 */
function dialogsAfter(
  { moment, subagent, isAutomatic, tool }: Hooked & SessionEvent,
  open: Dialog[],
  now: number,
): Dialog[] {
  if (subagent === undefined && (moment === 'start' || (moment === 'prompt' && !isAutomatic)))
    return [];
  const ranBeside = (dialog: Dialog): boolean =>
    (moment === 'afterTool' || moment === 'toolFailed') &&
    tool !== dialog.tool &&
    isWithin(BESIDE_MS, dialog.at, now);
  return open.filter(
    (dialog) => !dialog.hasUnknownOwner && (dialog.subagent !== subagent || ranBeside(dialog)),
  );
}

function delegationsAfter({ moment, tool, delegation }: Hooked, running: string[]): string[] {
  // A call that was cancelled reports no end, so any event but a tool's ends them all.
  if (!delegation) return tool ? running : [];
  const others = running.filter((each) => each !== delegation);
  return moment === 'beforeTool' ? [...others, delegation] : others;
}

/**
 * `lastHookAt`, shifted by any time that the machine slept or the clock jumped, so that such a gap does not
 * count as silence.
 */
function withoutSleep({ background, lastHookAt }: SessionState, now: number): number {
  const gap = now - (background.watcher?.at ?? now);
  return gap > STALE_MS || gap < 0 ? Math.min(now, lastHookAt + gap) : lastHookAt;
}

function changeOfSession(
  state: SessionState,
  event: SessionEvent,
  at: number,
): Partial<SessionState> {
  switch (event.type) {
    case 'hooked': {
      const ended = runEndedBy(event, actorIn(state, event.subagent), at);
      const recent = (run: ToolRun): boolean => isWithin(QUIET_IN_SHELL_MS, run.until, at);
      return {
        ...changeOfTurn(state, event, at),
        dialogs: dialogsAfter(event, state.dialogs, at),
        delegations: delegationsAfter(event, state.delegations),
        toolRuns: ended.length > 0 ? [...state.toolRuns.filter(recent), ...ended] : state.toolRuns,
      };
    }
    case 'started': {
      // JSON drops what is undefined, so each member that a start may unset is named.
      const { process, asked, arrivedAt, lost, name, ...rest } = event.identity;
      return {
        process,
        asked,
        arrivedAt,
        lost,
        name,
        ...rest,
        end: undefined,
        next: undefined,
        links: undefined,
        subagents: [...(event.subagents ?? []), ...state.subagents],
      };
    }
    case 'dialog-opened':
    case 'dialog-closed': {
      const { type, subagent, ...rest } = event;
      const others = state.dialogs.filter((dialog) => dialog.subagent !== subagent);
      return { dialogs: 'children' in rest ? [...others, { ...rest, subagent, at }] : others };
    }
    case 'arrived':
      return { arrivedAt: state.arrivedAt ?? event.serviceTime };
    case 'moved':
      return { project: event.project, links: undefined };
    case 'ended':
      return { end: { at, cause: event.cause } };
    case 'replaced':
      return { end: { at, cause: 'replaced' }, next: event.next, lost: undefined, subagents: [] };
    case 'work-lost':
      return { lost: event.lost };
    case 'work-taken-back':
      return { lost: undefined };
    case 'kept-going':
      return event.subagent === undefined ? { turn: 'working', keptGoingAt: at } : {};
    case 'turn-reserved':
    case 'turn-released':
      return { hasTurnReservations: event.type === 'turn-reserved' };
    case 'answered': {
      const { hookEvent, install } = event;
      return { answered: [...answersAt(state, at), { hookEvent, install, at }] };
    }
    case 'links-listed':
      return { links: event.links };
    case 'worktree-seen':
      return { worktrees: unique([...state.worktrees, event.root]) };
    case 'person-told-of-lapse':
      return { personsLapse: event.kind };
    case 'person-told-of-recovery':
      return { personsLapse: undefined };
    case 'remarked':
      return { remarks: unique([...state.remarks, event.text]) };
    case 'remarks-shown':
      return { remarks: [] };
    case 'process-registered':
      return {
        background: { ...state.background, [event.kind]: { pid: event.pid, at } },
        ...(event.kind === 'watcher' && { lastHookAt: withoutSleep(state, at) }),
      };
    case 'process-left':
      return { background: { ...state.background, [event.kind]: undefined } };
    case 'woken': {
      const wake = { at, threads: event.threads, text: event.text };
      return { wakes: [...state.wakes, wake], pendingWake: wake };
    }
    case 'wake-delivered':
      return { pendingWake: undefined };
    case 'wake-failed':
      return { pendingWake: state.pendingWake && { ...state.pendingWake, hasFailed: true } };
    default:
      return {};
  }
}

export function evolve(state: SessionState, event: SessionEvent, at: number): SessionState {
  const { subagent } = event;
  const actor = actorIn(state, subagent);
  const change = changeOfActor(actor, event, at);
  const next = { ...state, ...changeOfSession(state, event, at) };
  if (subagent === undefined) return { ...next, ...change };
  const others = next.subagents.filter(
    (each, place, { length }) =>
      each.subagent !== subagent && (each.names.length > 0 || length - place < MOST_NAMELESS),
  );
  return { ...next, subagents: [...others, { ...actor, ...change, subagent }] };
}

export const answersAt = ({ answered }: SessionState, now: number): SessionState['answered'] =>
  answered.filter(({ at }) => isWithin(ANSWERED_FOR_MS, at, now));

/** The names that a session and its subagents have worked under. */
export const takenNames = (state: SessionState): string[] =>
  unique([state, ...state.subagents].flatMap(({ names }) => names));

/**
 * Since when a command of the session or of a subagent has been running, or else Infinity. No hook tells of an
 * interrupted command, so each counts only for a time.
 */
export const inShellSince = (state: SessionState, now: number): number =>
  Math.min(
    ...[state, ...state.subagents]
      .map(({ shell }) => shell?.since ?? Infinity)
      .filter((since) => now - since <= QUIET_IN_SHELL_MS),
  );

const isQuiet = (state: SessionState, now: number): boolean =>
  now - state.lastHookAt > (inShellSince(state, now) < Infinity ? QUIET_IN_SHELL_MS : QUIET_MS);

export const isAtPrompt = (state: SessionState, now: number): boolean =>
  state.turn !== 'working' || isQuiet(state, now);

export const isWorking = (state: SessionState, now: number): boolean =>
  state.turn !== 'prompt' && !isQuiet(state, now);
