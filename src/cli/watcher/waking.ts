import type { StdioOptions } from 'node:child_process';
import spawn from 'cross-spawn';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Caller } from '../../api/contract.js';
import { oneLine } from '../../common/plain-text.js';
import type { MessageHeader } from '../../mail/mail.answers.js';
import { LIMITS } from '../../protocol/limits.js';
import { readSettings } from '../checkout/settings.js';
import type { Client } from '../clients/client.js';
import { CLIENTS } from '../clients/clients.js';
import { findEndpoint } from '../service-client/endpoint.js';
import { plainCalls } from '../service-client/quick-call.js';
import type { Actor } from '../session/actor.js';
import { isRunning } from '../session/background.js';
import { hasStarted, type Session } from '../session/session.state.js';
import { awaitsMail, decideWake } from '../session/waking.rules.js';
import { remark, type Watched } from './watched.js';

const LOOK_MS = 500;
/** What comes this soon after the first message is part of its burst. */
const BURST_MS = 1000;
const WAIT_SECONDS = 50;
const COMMAND_TIMEOUT_MS = 30_000;

const wakingOf = ({ program }: Session): Client['waking'] =>
  Object.values(CLIENTS).find((client) => client.program === program)?.waking;

/** Whether waking is on, and the client takes a command for it or has `agent-mail wake` waiting. */
export function canDeliverWake(session: Session): boolean {
  const canDeliver = wakingOf(session)?.command
    ? !session.process?.isHeadless
    : isRunning(session, 'waker');
  return canDeliver && readSettings(session.project).wake;
}

/** The burst of mail that would wake the session. It is empty if a wait ends without any. */
async function nextBurst(actor: Actor, call: Caller, agent_name: string): Promise<MessageHeader[]> {
  const read = async (after_id: number, wait?: number): Promise<MessageHeader[]> => {
    const unread = { agent_name, status: 'unread', peek: true, limit: LIMITS.pageSize } as const;
    const { messages, has_more } = await call('get_inbox', { ...unread, after_id, wait });
    return [...messages, ...(has_more ? await read(messages.at(-1)!.id) : [])];
  };
  for (let mail = await read(0); ;) {
    const { text, events } = decideWake(actor.session, Date.now(), mail);
    if (text) return sleep(BURST_MS).then(() => read(mail[0]!.id - 1));
    actor.append(...events);
    mail = await read(mail.at(-1)?.id ?? 0, WAIT_SECONDS);
    // The next look reads all the mail afresh, as the hour's limit may have passed.
    if (mail.length === 0) return [];
  }
}

/** As `nextBurst`, but empty too if a hook runs first. */
async function whileIdle({ actor, session }: Watched): Promise<MessageHeader[]> {
  const abort = new AbortController();
  const isAsBefore = ({ lastHookAt, name } = actor.session): boolean =>
    lastHookAt === session.lastHookAt && name === session.name;
  const timer = setInterval(() => isAsBefore() || abort.abort(), LOOK_MS);
  const sending = { timeoutMs: 2 * WAIT_SECONDS * 1000, signal: abort.signal };
  try {
    return await nextBurst(
      actor,
      plainCalls(findEndpoint(), session.project, sending),
      session.name!,
    );
  } catch (error) {
    if (!abort.signal.aborted) throw error;
    return [];
  } finally {
    clearInterval(timer);
  }
}

/** Gives why it failed, if it did. On Windows npm installs a script, which Node's own `spawn` cannot start. */
function runCommand([program, ...args]: string[], cwd?: string): Promise<string | undefined> {
  const stdio: StdioOptions = ['ignore', 'ignore', 'pipe'];
  const child = spawn(program!, args, {
    cwd,
    stdio,
    timeout: COMMAND_TIMEOUT_MS,
    windowsHide: true,
  });
  let stderr = '';
  child.stderr!.setEncoding('utf8').on('data', (text: string) => (stderr += text));
  return new Promise((resolve) => {
    const fail = (why: unknown): void =>
      resolve(`${program} failed: ${oneLine(stderr || String(why), 200)}`);
    child.on('error', ({ code }: NodeJS.ErrnoException) => fail(code));
    child.on('close', (code, signal) => (code === 0 ? resolve(undefined) : fail(code ?? signal)));
  });
}

/** Waits for mail while the session is idle, and wakes it as `waking.rules.ts` decides. */
export async function wakeOnMail(watched: Watched): Promise<void> {
  const { actor, session } = watched;
  if (!awaitsMail(session, Date.now()) || !canDeliverWake(session)) return;
  const mail = await whileIdle(watched);
  const { text } = actor.decide((latest, now) =>
    decideWake(latest, now, hasStarted(latest) && canDeliverWake(latest) ? mail : []),
  );
  // A wake that the journal could not take would not be counted, and so would be repeated without end.
  const command =
    text && actor.session.pendingWake && wakingOf(session)?.command?.(session.id, text);
  const fault = command && (await runCommand(command, session.project.root));
  if (!fault) return;
  remark(actor, `mail cannot wake this session. ${fault}`);
  actor.append({ type: 'wake-failed' });
}
