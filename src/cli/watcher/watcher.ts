import { setTimeout as sleep } from 'node:timers/promises';
import { oneLine } from '../../common/plain-text.js';
import { Failure, isRefusal, isUnreachable, messageOf } from '../failure.js';
import type { Actor } from '../identity/actor.js';
import { endCrashed } from '../identity/ending.js';
import { Post } from '../identity/post.js';
import { hasDied } from '../identity/processes.js';
import { leaveRemarkOnce } from '../identity/remarks.js';
import { Turn } from '../identity/turn.js';
import { NotInService } from '../service/older-service.js';
import { ActivityJob } from './activity.js';
import { ChangesJob } from './changes.js';
import { wakeByCommand } from './waking.js';
import { callsIn, type Watched } from './watched.js';

const TICK_MS = 500;
const RETRY_MS = 2000;
/** How often a job that the service lacks is tried, in case that has been upgraded. */
const UPGRADE_MS = 60_000;
/** Where the client's process is not known for certain, only silence tells that it has gone. */
const LONGEST_SILENCE_MS = 30 * 60_000;
const ENDING_TRIES = 10;

/** Hooks tell of these themselves, or mend them. */
const isHooksBusiness = (error: unknown): boolean =>
  isUnreachable(error) ||
  (['unauthorized', 'unknown_project', 'unknown_agent', 'rate_limited'] as const).some((code) =>
    isRefusal(error, code),
  );

async function endAfterCrash({ actor, facts }: Watched): Promise<void> {
  for (let tries = 0; tries < ENDING_TRIES; tries++) {
    try {
      return await endCrashed({ actor, call: callsIn(facts.project) }, facts);
    } catch (error) {
      if (!isUnreachable(error)) return;
      await sleep(RETRY_MS);
    }
  }
}

class Watcher {
  private isOver = false;

  constructor(private watched: Watched) {}

  /** Repeats a job by itself, so that a slow one holds up no other. A fault is told once. */
  async repeat(lapse: string, job: (watched: Watched) => Promise<void>): Promise<void> {
    while (!this.isOver) {
      const pause = await job(this.watched).then(
        () => TICK_MS,
        (error: unknown) => this.tell(lapse, error),
      );
      for (let left = pause; left > 0 && !this.isOver; left -= TICK_MS) await sleep(TICK_MS);
    }
  }

  /** Until the session is over. Gives it as it was then, unless no last word is needed. */
  async follow(post: Post): Promise<Watched | undefined> {
    const { actor, turn } = this.watched;
    try {
      for (; ; await sleep(TICK_MS)) {
        const facts = actor.session.read();
        if (!facts || !post.renew()) return undefined;
        this.watched = { actor, turn, facts };
        const isSilent = Date.now() - turn.lastHookAt > LONGEST_SILENCE_MS && !turn.isWorking;
        if (facts.endedAt || hasDied(facts.process) || (isSilent && !facts.process?.isCertain))
          return this.watched;
      }
    } finally {
      this.isOver = true;
    }
  }

  private tell(lapse: string, error: unknown): number {
    // The session's start has said so.
    if (error instanceof NotInService) return UPGRADE_MS;
    const { session } = this.watched.actor;
    const why = [messageOf(error), (error instanceof Failure && error.hint) || []].flat().join(' ');
    if (!isHooksBusiness(error) && session.read())
      leaveRemarkOnce(session, `agent-mail: ${lapse}. ${oneLine(why, 300)}`);
    return RETRY_MS;
  }
}

/** Reports, renews and wakes for one session, for as long as its client runs. */
export async function watch(actor: Actor): Promise<void> {
  const facts = actor.session.read();
  if (!facts) return;
  const post = new Post(actor.session, 'watcher');
  post.giveTo(process.pid);
  const watcher = new Watcher({ actor, turn: new Turn(actor), facts });
  const [activity, changes] = [new ActivityJob(), new ChangesJob()];
  void watcher.repeat('reservations are not renewed', (each) => activity.run(each));
  void watcher.repeat('mail cannot wake this session', wakeByCommand);
  const reporting = watcher.repeat('conflicts are not foreseen', (each) => changes.run(each));
  const last = await watcher.follow(post);
  post.leave();
  if (!last) return;
  if (!last.facts.endedAt && last.facts.process?.isCertain) await endAfterCrash(last);
  // A headless run may end within a moment of its last edit.
  await reporting;
  await changes.run(last, { isLast: true }).catch(() => {});
}
