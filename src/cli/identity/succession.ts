import { existsSync, renameSync } from 'node:fs';
import { isSameProcess } from './processes.js';
import { allSessions, sessionNotes, subagentsFolder, type SessionFacts } from './sessions.js';

const latestEnded = (sessions: SessionFacts[]): SessionFacts[] =>
  sessions
    .filter(({ endedAt }) => endedAt)
    .sort((a, b) => b.endedAt! - a.endedAt!)
    .slice(0, 1);

/** Earlier sessions of the same client process and project, whose agents no later one has taken over. */
const earlierThan = (begun: SessionFacts): SessionFacts[] =>
  allSessions().filter(
    ({ id, program, project, process, name, next }) =>
      id !== begun.id &&
      name &&
      !next &&
      program === begun.program &&
      project.name === begun.project.name &&
      isSameProcess(process, begun.process),
  );

/**
 * The session that /clear has replaced with this one. There are several candidates if the client
 * did not say which, and one process serves several terminals in this checkout.
 */
export function clearedBefore(begun: SessionFacts): SessionFacts[] {
  const earlier = earlierThan(begun);
  const age = ({ id }: SessionFacts): number => sessionNotes(id).ageOf();
  const [cleared] = earlier.filter(({ isCleared }) => isCleared).sort((a, b) => age(a) - age(b));
  if (cleared) return [cleared];
  const here = earlier.filter(({ project }) => project.root === begun.project.root);
  const open = here.filter(({ endedAt }) => !endedAt);
  const ended = latestEnded(here).filter(({ endedAt }) =>
    open.every(({ startedAt = 0 }) => startedAt < endedAt!),
  );
  return [...open, ...ended];
}

/** The session that ended in this one's own process, which has therefore not exited. */
export const endedBefore = (begun: SessionFacts): SessionFacts[] =>
  begun.process ? latestEnded(earlierThan(begun)) : [];

/** Notes that a session goes on as another's agent. That one's end will then end nothing. */
export function succeed(before: SessionFacts, begun: SessionFacts): void {
  const [old, notes] = [sessionNotes(before.id), sessionNotes(begun.id)];
  const { name, names, startedAt, arrivedAt, released, reopened } = before;
  const facts = { ...begun, name, names, startedAt, arrivedAt, released, reopened };
  notes.write(facts);
  if (existsSync(subagentsFolder(old)) && !existsSync(subagentsFolder(notes)))
    renameSync(subagentsFolder(old), subagentsFolder(notes));
  old.update({
    next: begun.id,
    endedAt: Date.now(),
    isCleared: undefined,
    released: undefined,
    reopened: undefined,
  });
}
