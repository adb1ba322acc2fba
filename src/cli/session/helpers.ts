// A session has one watcher and one waker. The last process to say that it is one counts, and any other leaves.
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../protocol/version.js';
import { isIdInUse } from '../system/processes.js';
import type { Actor } from './actor.js';
import type { Helper, SessionEvent } from './session.events.js';
import type { SessionState } from './session.state.js';

/** A helper that has said nothing for this long is stuck, or its id is another process's by now. */
const STALE_MS = 60_000;

/** The watcher mostly sleeps, so memory counts for more than speed. */
const NODE_FLAGS = ['--max-semi-space-size=1', '--v8-pool-size=1', '--no-opt'];

export function isRunning({ helpers }: SessionState, helper: Helper): boolean {
  const last = helpers[helper];
  return last !== undefined && Date.now() - last.at < STALE_MS && isIdInUse(last.pid);
}

const alive = (helper: Helper, pid = process.pid): SessionEvent => ({
  type: 'helper-alive',
  helper,
  pid,
});

const isOwn = ({ helpers }: SessionState, helper: Helper): boolean =>
  helpers[helper]?.pid === process.pid;

/** Makes this process the helper. False if another is, except for the hook that has just started it. */
export const become = (actor: Actor, helper: Helper): boolean =>
  actor.appendIf(
    (session) =>
      !isRunning(session, helper) ||
      [process.pid, process.ppid].includes(session.helpers[helper]!.pid),
    alive(helper),
  );

/** Says now and then that this process is still the helper. False once it is not. */
export function remain(actor: Actor, helper: Helper): boolean {
  const isDue = (session: SessionState): boolean =>
    isOwn(session, helper) && Math.abs(Date.now() - session.helpers[helper]!.at) > STALE_MS / 3;
  actor.appendIf(isDue, alive(helper));
  return isOwn(actor.session, helper);
}

export function leave(actor: Actor, helper: Helper): void {
  actor.appendIf((session) => isOwn(session, helper), { type: 'helper-left', helper });
}

/** Starts the watcher of a session that has none. */
export function ensureWatcher({ main }: Actor): void {
  const { session } = main;
  if (!session.name || session.end || isRunning(session, 'watcher')) return;
  if (!become(main, 'watcher')) return;
  const script = join(PACKAGE_ROOT, 'dist/src/cli/watcher/main.js');
  // Detached, or the client would wait for it. Elsewhere, or Windows could not delete the checkout.
  const child = process
    .getBuiltinModule('node:child_process')
    .spawn(process.execPath, [...NODE_FLAGS, script, main.sessionId], {
      cwd: '/',
      detached: true,
      stdio: 'ignore',
      windowsHide: true,
    });
  child.on('error', () => {}).unref();
  if (child.pid) main.append(alive('watcher', child.pid));
}
