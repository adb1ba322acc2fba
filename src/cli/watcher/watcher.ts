import { setTimeout as sleep } from 'node:timers/promises';
import { entry } from '../../common/collections.js';
import { oneLine } from '../../common/plain-text.js';
import type { Actor } from '../session/actor.js';
import { isRunning, register, staysRegistered, unregister } from '../session/background.js';
import { endCrashed } from '../session/ending.js';
import { hasStarted, isWorking, type Session } from '../session/session.state.js';
import { forgetOldSessions, isLive } from '../session/sessions.js';
import { Failure, isRefusal, isUnreachable, messageOf } from '../system/failure.js';
import { ActivityJob } from './activity.js';
import { ChangesJob } from './changes.js';
import { wakeOnMail } from './waking.js';
import { callsIn, remark, type Watched } from './watched.js';

const TICK_MS = 500;
const RETRY_MS = 2000;
/** Where the client's process is not known for certain, only silence tells that it has gone. */
const LONGEST_SILENCE_MS = 30 * 60_000;
const ENDING_TRIES = 10;

/** Hooks tell of these faults themselves, or mend them. */
const isLeftToHooks = (error: unknown): boolean =>
  isUnreachable(error) ||
  isRefusal(error, 'unauthorized', 'unknown_project', 'unknown_agent', 'rate_limited');

function isOver(session: Session, now: number): boolean {
  const isSilent = now - session.lastHookAt > LONGEST_SILENCE_MS && !isWorking(session, now);
  const mayHaveGone = isSilent && !session.process?.isCertain && !isRunning(session, 'waker');
  return mayHaveGone || !isLive(session);
}

async function endAfterCrash(session: Session): Promise<void> {
  for (let tries = 0; tries < ENDING_TRIES; tries++) {
    try {
      return await endCrashed(callsIn(session.project), session);
    } catch (error) {
      if (!isUnreachable(error)) return;
      await sleep(RETRY_MS);
    }
  }
}

/** Reports, renews and wakes for one session, for as long as its client runs. */
export async function watch(actor: Actor): Promise<void> {
  if (!hasStarted(actor.session) || !register(actor, 'watcher')) return;
  forgetOldSessions();
  let isWatching = true;

  /** Repeats a job by itself, so that a slow one holds up no other. A fault is told once. */
  async function repeat(
    ifItFails: string,
    job: (watched: Watched) => Promise<void>,
  ): Promise<void> {
    // Registering comes first, as it is what tells the journal of a sleep.
    while (isWatching && staysRegistered(actor, 'watcher')) {
      const { session } = actor;
      if (!hasStarted(session)) return;
      try {
        await job({ actor, session });
        await sleep(TICK_MS);
      } catch (error) {
        const why = [messageOf(error), (error instanceof Failure && error.hint) || []].flat();
        if (!isLeftToHooks(error)) remark(actor, `${ifItFails}. ${oneLine(why.join(' '), 300)}`);
        await sleep(RETRY_MS);
      }
    }
  }

  const [activity, jobs] = [new ActivityJob(), new Map<string, ChangesJob>()];
  // A session may be resumed in another project.
  const changesOf = ({ project }: Session): ChangesJob =>
    entry(jobs, project.name, () => new ChangesJob(project));
  void repeat('reservations are not renewed', (each) => activity.run(each));
  void repeat('mail cannot wake this session', wakeOnMail);
  const reporting = repeat('conflicts are not foreseen', (each) =>
    changesOf(each.session).run(each),
  );
  let { session } = actor;
  for (; hasStarted(session) && !isOver(session, Date.now()); { session } = actor) {
    await sleep(TICK_MS);
    if (!staysRegistered(actor, 'watcher')) return;
  }
  isWatching = false;
  unregister(actor, 'watcher');
  if (!hasStarted(session)) return;
  if (!session.end && session.process?.isCertain) await endAfterCrash(session);
  // A headless run may end within a moment of its last edit.
  await reporting;
  await changesOf(session)
    .run({ actor, session }, { isLast: true })
    .catch(() => {});
}
