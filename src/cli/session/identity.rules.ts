// Who a session is: at its start, after /clear, and when another has its name.
import type { OperationName } from '../../api/contract.js';
import { cut, isSameName } from '../../common/text.js';
import { LIMITS } from '../../protocol/limits.js';
import {
  guessedAfterClear,
  nameWasTaken,
  notSubagentsFiles,
  notSubagentsMail,
  unsureAfterClear,
} from '../../wording/hook-texts.js';
import type { Input } from '../service-client/routes.js';
import type { Decision } from '../system/journal.js';
import { isSameProcess } from '../system/processes.js';
import type { Identity, SessionEvent } from './session.events.js';
import { hasStarted, latestFirst, type Session, type SessionState } from './session.state.js';
import type { ListedSession } from './sessions.js';

/** What a start knows of itself. */
export interface Arrival extends Pick<
  Identity,
  'id' | 'program' | 'project' | 'process' | 'asked'
> {
  /** Whether the client says that /clear caused it. */
  isClear?: boolean;
  /** Set if the client reports /clear as an exit and a new session. */
  clearsByEnding?: boolean;
  /** Set if one process serves all the client's terminals, with the variables of the first. */
  sharesEnvironment?: boolean;
  /** The ids of the sessions whose commands have launched this one. */
  launchers?: string[];
}

export interface Identified extends Decision<SessionEvent> {
  /** The session that /clear has replaced with this one. */
  predecessor?: string;
  /** What the agent and its person must be told. */
  cautions: string[];
}

type Own = Pick<Identity, 'id' | 'project'>;

/** The other live sessions that work under a name in a session's project. */
export const namesakes = (name: string, own: Own, sessions: ListedSession[]): ListedSession[] =>
  sessions.filter(
    (other) =>
      other.id !== own.id &&
      other.project.name === own.project.name &&
      isSameName(other.name ?? '', name) &&
      other.isLive,
  );

/** The name with the lowest number that no other session has. */
function numbered(name: string, own: Own, sessions: ListedSession[]): string {
  for (let number = 2; ; number++) {
    const candidate = `${cut(name, LIMITS.nameCharacters - 4)}-${number}`;
    if (namesakes(candidate, own, sessions).length === 0) return candidate;
  }
}

const lastToEnd = (sessions: Session[]): Session[] =>
  sessions
    .filter(({ end }) => end)
    .sort(latestFirst)
    .slice(0, 1);

/**
 * The sessions that /clear may have replaced with this one. There are several if the client did not
 * say which, and one process serves several terminals in this checkout.
 */
function predecessorsOf(arrival: Arrival, sessions: Session[]): Session[] {
  const earlier = sessions.filter(
    ({ id, name, next, program, project, process }) =>
      id !== arrival.id &&
      name &&
      !next &&
      program === arrival.program &&
      project.name === arrival.project.name &&
      isSameProcess(process, arrival.process),
  );
  // A process that starts a session after another has ended cannot have exited.
  if (!arrival.isClear) return arrival.clearsByEnding && arrival.process ? lastToEnd(earlier) : [];
  const cleared = lastToEnd(earlier.filter(({ end }) => end?.cause === 'clear'));
  if (cleared.length > 0) return cleared;
  const here = earlier.filter(({ project }) => project.root === arrival.project.root);
  const open = here.filter(({ end }) => !end);
  const ended = lastToEnd(here).filter(({ end }) =>
    open.every(({ startedAt }) => startedAt < end!.at),
  );
  return [...open, ...ended];
}

/** The name that was asked for, with a number if it only came down from a session that still has it. */
function ownVersionOf(asked: string, arrival: Arrival, sessions: ListedSession[]): string {
  const isPassedDown = namesakes(asked, arrival, sessions).some(
    ({ id }) => arrival.sharesEnvironment || arrival.launchers?.includes(id),
  );
  return isPassedDown ? numbered(asked, arrival, sessions) : asked;
}

/** Who a session is from its start on. With no name here, the service gives it one. */
export function identify(
  known: SessionState,
  now: number,
  arrival: Arrival,
  sessions: ListedSession[],
): Identified {
  const { id, program, project, process, asked } = arrival;
  const own = { id, program, project, process, asked };
  const before = hasStarted(known) ? [] : predecessorsOf(arrival, sessions);
  if (before.length === 1) {
    const { name, names, startedAt, arrivedAt, lost, ...predecessor } = before[0]!;
    const identity = { ...own, name, names, startedAt, arrivedAt, lost };
    const subagents = predecessor.subagents.map((each) => ({
      firstSession: predecessor.id,
      ...each,
    }));
    return {
      events: [{ type: 'started', identity, subagents }],
      predecessor: predecessor.id,
      cautions: arrival.sharesEnvironment ? [guessedAfterClear(name!)] : [],
    };
  }
  const goesOn = hasStarted(known) && !known.end && isSameProcess(known.process, process);
  const kept = asked === undefined || asked === known.asked ? known.name : undefined;
  const name = kept ?? (asked && ownVersionOf(asked, arrival, sessions));
  // A session that exited gave its reservations up on purpose, but nobody else has its tasks yet.
  const getsFilesBack = goesOn || known.end?.cause === 'crash';
  const identity = {
    ...own,
    name,
    names: known.names,
    startedAt: goesOn ? known.startedAt : now,
    arrivedAt: goesOn ? known.arrivedAt : undefined,
    lost: known.lost && { ...known.lost, released: getsFilesBack ? known.lost.released : [] },
  };
  return {
    events: [{ type: 'started', identity }],
    cautions: [
      ...(asked && !kept && name !== asked ? [nameWasTaken(asked, name!)] : []),
      ...(before.length > 1 ? [unsureAfterClear(before.map((each) => each.name!))] : []),
    ],
  };
}

/**
 * A prompt in a session that we took for cleared proves that /clear happened in another terminal. Gives a new
 * name for that terminal's session, if it still has this one's.
 */
export function nameForMistakenSuccessor(
  { name }: SessionState,
  successor: SessionState,
  sessions: ListedSession[],
): string | undefined {
  const hasItsName = hasStarted(successor) && !successor.end && name && successor.name === name;
  return hasItsName ? numbered(name, successor, sessions) : undefined;
}

/** Whether a subagent goes by its session's name, and so must leave that agent's mail and files alone. */
export const borrowsName = (session: SessionState, isSubagent: boolean, name: string): boolean =>
  isSubagent && isSameName(name, session.name ?? '');

const MARKS_MAIL_READ: OperationName[] = ['mark_read', 'ack_message', 'reply_message'];

/** Why an actor may not make a call as `name`: its session's agent would lose mail or files unawares. */
export function refusalFor(
  { session, isSubagent }: { session: SessionState; isSubagent: boolean },
  name: string,
  operation: OperationName,
  input: Input,
): string | undefined {
  if (!borrowsName(session, isSubagent, name)) return undefined;
  if (MARKS_MAIL_READ.includes(operation)) return notSubagentsMail(name);
  const releasesAll = operation === 'release_files' && input.paths === undefined;
  return releasesAll || operation === 'end_session' ? notSubagentsFiles(name) : undefined;
}
