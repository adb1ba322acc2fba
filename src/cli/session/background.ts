// A session has one watcher and one waker. The last process to register as one counts, and any other exits.
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../protocol/version.js';
import { isWithin } from '../system/clock.js';
import { isIdInUse } from '../system/processes.js';
import type { Actor } from './actor.js';
import type { BackgroundProcess, SessionEvent } from './session.events.js';
import { STALE_MS, type SessionState } from './session.state.js';

/** The watcher mostly sleeps, so memory counts for more than speed. */
const NODE_FLAGS = ['--max-semi-space-size=1', '--v8-pool-size=1', '--no-opt'];

/** One that has not registered lately is stuck, or its id is another process's by now. */
export function isRunning({ background }: SessionState, kind: BackgroundProcess): boolean {
  const last = background[kind];
  return isWithin(STALE_MS, last?.at) && isIdInUse(last!.pid);
}

const registered = (kind: BackgroundProcess, pid = process.pid): SessionEvent => ({
  type: 'process-registered',
  kind,
  pid,
});

const isOwn = ({ background }: SessionState, kind: BackgroundProcess): boolean =>
  background[kind]?.pid === process.pid;

/** False if another process of this kind is running. A watcher takes over from the hook that started it. */
export const register = (actor: Actor, kind: BackgroundProcess): boolean =>
  actor.appendIf(
    (session) =>
      !isRunning(session, kind) ||
      [process.pid, process.ppid].includes(session.background[kind]!.pid),
    registered(kind),
  );

/** Registers this process again now and then. False once another has taken its place. */
export function staysRegistered(actor: Actor, kind: BackgroundProcess): boolean {
  const isDue = (session: SessionState): boolean =>
    isOwn(session, kind) && !isWithin(STALE_MS / 3, session.background[kind]!.at);
  actor.appendIf(isDue, registered(kind));
  return isOwn(actor.session, kind);
}

export function unregister(actor: Actor, kind: BackgroundProcess): void {
  actor.appendIf((session) => isOwn(session, kind), { type: 'process-left', kind });
}

/** Starts the watcher of a session that has none. */
export function ensureWatcher({ main }: Actor): void {
  const { session } = main;
  if (!session.name || session.end || isRunning(session, 'watcher')) return;
  if (!register(main, 'watcher')) return;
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
  if (child.pid) main.append(registered('watcher', child.pid));
}
