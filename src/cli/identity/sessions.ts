import { join } from 'node:path';
import { LIMITS } from '../../protocol/limits.js';
import { cut, isSameName } from '../../common/text.js';
import type { Reservation } from '../../files/files.answers.js';
import { USER_FOLDERS } from '../environment.js';
import type { Project } from '../workspace/project.js';
import { Notes } from './notes.js';
import { hasDied, type ClientProcess } from './processes.js';

const SESSIONS = join(USER_FOLDERS.cache, 'sessions');
const KEPT_FOR_MS = 7 * 86_400_000;

/** What is known of a session, or of one of its subagents. */
export interface ActorFacts {
  /** The `session_id` under which the service knows it. */
  id: string;
  /** Its agent. A subagent has one only if it took a name. */
  name?: string;
  /** Every name that it has worked under. */
  names: string[];
}

export interface SessionFacts extends ActorFacts {
  /** The coding tool, as `program` names it. */
  program: string;
  project: Project;
  process?: ClientProcess;
  /** When its terminal's first session began. */
  startedAt?: number;
  /** The same by the service's clock. */
  arrivedAt?: string;
  /** The AGENT_MAIL_AGENT that the client had, and so passes on to its commands. */
  asked?: string;
  /** Set by /clear, until the next session of its terminal goes on as its agent. */
  isCleared?: boolean;
  /** The session that did. */
  next?: string;
  endedAt?: number;
  /** Set if it ended because its process had died. */
  hasCrashed?: boolean;
  /** What it held at its end, which some clients report for a /clear too. */
  released?: Reservation[];
  /** The tasks that it had then. */
  reopened?: number[];
}

export const sessionNotes = (id: string): Notes<SessionFacts> => Notes.of(SESSIONS, id);

export const subagentsFolder = ({ folder }: Notes<SessionFacts>): string =>
  join(folder, 'subagents');

export const allSessions = (): SessionFacts[] =>
  Notes.allIn<SessionFacts>(SESSIONS).flatMap((notes) => notes.read() ?? []);

/** A client that crashes never says that its session ended. */
export const isLive = ({ endedAt, process }: SessionFacts): boolean =>
  !endedAt && !hasDied(process);

/** The other live sessions on this machine that work under a name in this session's project. */
export const othersNamed = (name: string, { id, project }: SessionFacts): SessionFacts[] =>
  allSessions().filter(
    (other) =>
      other.id !== id &&
      other.project.name === project.name &&
      isSameName(other.name ?? '', name) &&
      isLive(other),
  );

/** The other live sessions on this machine that work in this session's checkout. */
export const neighboursOf = ({ id, project }: SessionFacts): SessionFacts[] =>
  allSessions().filter(
    (other) => other.id !== id && other.project.root === project.root && isLive(other),
  );

export function forgetOldSessions(): void {
  for (const notes of Notes.allIn(SESSIONS)) if (notes.ageOf() > KEPT_FOR_MS) notes.forget();
}

/** The name with the lowest number that no other session here has. */
export function numbered(name: string, facts: SessionFacts): string {
  for (let number = 2; ; number++) {
    const candidate = `${cut(name, LIMITS.nameCharacters - 4)}-${number}`;
    if (othersNamed(candidate, facts).length === 0) return candidate;
  }
}
