import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { oneLine } from '../../common/plain-text.js';
import { CLIENTS } from '../clients/clients.js';
import { Post } from '../identity/post.js';
import { leaveRemarkOnce } from '../identity/remarks.js';
import { Waker } from '../waking/waker.js';
import { cannotWake } from '../waking/wording.js';
import { readSettings } from '../workspace/settings.js';
import type { Watched } from './watched.js';

const COMMAND_TIMEOUT_MS = 30_000;
/** How long a woken session may take to begin its turn. Mail meanwhile is part of that wake. */
const WAKING_MS = 30_000;
const RENEW_MS = 5000;

/** Gives why it failed, if it did. */
const runCommand = ([program, ...args]: string[], cwd?: string): Promise<string | undefined> =>
  new Promise((resolve) =>
    execFile(program!, args, { cwd, timeout: COMMAND_TIMEOUT_MS }, (error, _output, stderr) =>
      resolve(
        error ? `${program} failed: ${oneLine(stderr || String(error.code), 200)}` : undefined,
      ),
    ).stdin!.end(),
  );

/** Waits for mail and wakes the session once, if its client takes a command for that. */
export async function wakeByCommand({ actor, turn, facts }: Watched): Promise<void> {
  const { waking } = Object.values(CLIENTS).find(({ program }) => program === facts.program) ?? {};
  if (!waking?.command || facts.process?.isHeadless || !readSettings(facts.project).wake) return;
  const post = new Post(actor.session, 'waker');
  post.giveTo(process.pid);
  const timer = setInterval(() => post.renew(), RENEW_MS);
  const text = await new Waker(actor).next().finally(() => clearInterval(timer));
  const before = turn.lastHookAt;
  const fault = await runCommand(
    waking.command(actor.sessionId, text),
    actor.session.read()?.project.root,
  );
  if (fault) {
    post.leave();
    leaveRemarkOnce(actor.session, cannotWake(fault));
  }
  const deadline = fault ? Infinity : Date.now() + WAKING_MS;
  while (turn.lastHookAt === before && Date.now() < deadline) await sleep(200);
}
