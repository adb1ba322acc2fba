// Where the sessions of this machine are stored: a journal for each, and two lists that find them.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { entry, unique } from '../../common/collections.js';
import { checkoutWithRoot, type Checkout } from '../checkout/checkout.js';
import { entriesOf, ifPossible, statOf, textIn } from '../system/disk.js';
import { NOTES_FOLDER } from '../system/environment.js';
import { Journal } from '../system/journal.js';
import { replaceFile } from '../system/private-file.js';
import { hasDied } from '../system/processes.js';
import { digestOf } from '../system/short-digest.js';
import type { SessionEvent } from './session.events.js';
import {
  evolve,
  hasStarted,
  latestFirst,
  NEW_SESSION,
  type Session,
  type SessionState,
} from './session.state.js';

const SESSIONS = join(NOTES_FOLDER, 'sessions');
/** Each has an empty file for a session, named after its checkout and its folder. */
const [OPEN, PAST] = ['open-sessions', 'past-sessions'].map((name) => join(NOTES_FOLDER, name)) as [
  string,
  string,
];
const JOURNAL = 'journal.jsonl';
const OTHERS_CHANGES = 'others-changes.json';

const KEPT_FOR_MS = 7 * 86_400_000;
/** How many of a checkout's past sessions a start reads. */
const PAST_LISTED = 10;

export type SessionJournal = Journal<SessionState, SessionEvent>;

export type ListedSession = Session & { readonly isLive: boolean };

/** Who has unmerged changes to some files. */
export interface OthersChanges {
  who: string;
  paths: string[];
}

const journals = new Map<string, SessionJournal>();

const folderOf = (id: string): string => Buffer.from(id).toString('hex').slice(-200);

const journalIn = (folder: string): SessionJournal =>
  entry(journals, folder, () => new Journal(join(SESSIONS, folder, JOURNAL), NEW_SESSION, evolve));

export const journalOf = (id: string): SessionJournal => journalIn(folderOf(id));

/** A client that crashes never says that its session ended. */
export const isLive = (state: SessionState): boolean => !state.end && !hasDied(state.process);

const prefixOf = (root = ''): string => `${digestOf(root)}-`;

const entryOf = ({ id, project }: Session): string => prefixOf(project.root) + folderOf(id);

const entriesIn = (list: string, root?: string): string[] =>
  entriesOf(list).filter((name) => root === undefined || name.startsWith(prefixOf(root)));

/** Undefined if the session has been forgotten, or has moved to another checkout. */
function sessionAt(name: string): ListedSession | undefined {
  const state = journalIn(name.slice(name.indexOf('-') + 1)).read();
  if (!hasStarted(state) || entryOf(state) !== name) return undefined;
  // Asking after a process can be slow, and most callers pass over most sessions.
  return {
    ...state,
    get isLive() {
      return isLive(state);
    },
  };
}

const sessionsAt = (names: string[]): ListedSession[] =>
  unique(names).flatMap((name) => sessionAt(name) ?? []);

/** The sessions that may still run, or go on after /clear. */
export const openSessions = (): ListedSession[] => sessionsAt(entriesIn(OPEN));

export const liveSessionsIn = (root: string, except?: string): ListedSession[] =>
  sessionsAt(entriesIn(OPEN, root)).filter(
    (each) => each.id !== except && each.project.root === root && each.isLive,
  );

/** The live sessions in any worktree of a clone, in the order of their ids. */
export const liveSessionsOf = ({ commonDir }: Checkout): ListedSession[] =>
  openSessions()
    .filter((each) => checkoutWithRoot(each.project.root)?.commonDir === commonDir && each.isLive)
    .sort((a, b) => (a.id < b.id ? -1 : 1));

/** The checkouts that these sessions' watchers report. */
export const rootsOf = (sessions: Session[]): string[] =>
  sessions.flatMap(({ project, worktrees }) => [project.root!, ...worktrees]);

/** The other live sessions in a session's checkout. */
export const neighboursOf = ({ id, project: { root } }: Session): ListedSession[] =>
  root === undefined ? [] : liveSessionsIn(root, id);

/** The open sessions, and the last of those that have gone from one checkout. */
export const recentSessions = (root = ''): ListedSession[] =>
  sessionsAt([...entriesIn(OPEN), ...entriesIn(PAST, root)]);

function put(list: string, name: string): void {
  mkdirSync(list, { recursive: true, mode: 0o700 });
  writeFileSync(join(list, name), '');
}

const drop = (path: string): void => ifPossible(() => rmSync(path, { recursive: true }));

/** Lets others find a session that has just started or moved. */
export function listSession(id: string): void {
  const state = journalOf(id).read();
  if (hasStarted(state)) ifPossible(() => put(OPEN, entryOf(state)));
}

/** A session whose client has certainly died stays open until a start in its project has ended its agents. */
const isOpen = (session: ListedSession | undefined): boolean =>
  session !== undefined &&
  (session.end
    ? session.end.cause === 'clear' && !hasDied(session.process)
    : session.process?.isCertain || session.isLive);

/** Keeps the lists short, so that no start reads more as sessions come and go. */
export function tidyLists(root = ''): void {
  for (const name of entriesIn(OPEN).filter((each) => !isOpen(sessionAt(each)))) {
    ifPossible(() => put(PAST, name));
    drop(join(OPEN, name));
    // It may have been resumed just now.
    if (isOpen(sessionAt(name))) ifPossible(() => put(OPEN, name));
  }
  const past = entriesIn(PAST, root);
  const gone = sessionsAt(past).filter(({ next }) => !next);
  const kept = gone.sort(latestFirst).slice(0, PAST_LISTED).map(entryOf);
  for (const name of past) if (!kept.includes(name)) drop(join(PAST, name));
}

/** This looks at every session, so it is the watcher's work and no hook's. */
export function forgetOldSessions(): void {
  for (const folder of [SESSIONS, PAST]) {
    for (const path of entriesOf(folder).map((name) => join(folder, name))) {
      const changedAt = (statOf(join(path, JOURNAL)) ?? statOf(path))?.mtimeMs ?? 0;
      if (Date.now() - changedAt > KEPT_FOR_MS) drop(path);
    }
  }
}

const othersChangesFile = (id: string): string => join(SESSIONS, folderOf(id), OTHERS_CHANGES);

/** A copy of what the service knows, for the hook before an edit. It is too large for the journal, or to parse for nothing. */
export function readOthersChanges(id: string, files: string[]): OthersChanges[] {
  const text = textIn(othersChangesFile(id)) ?? '';
  if (!files.some((path) => text.includes(JSON.stringify(path)))) return [];
  return ifPossible(() => JSON.parse(text) as OthersChanges[]) ?? [];
}

export function keepOthersChanges(id: string, changes: OthersChanges[]): void {
  const [file, text] = [othersChangesFile(id), JSON.stringify(changes)];
  if (hasStarted(journalOf(id).read()) && text !== (textIn(file) ?? '[]'))
    ifPossible(() => replaceFile(file, text));
}
