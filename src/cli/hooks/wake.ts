// `agent-mail wake`, which a client runs in the background. It delivers what the watcher decides.
import { setTimeout as sleep } from 'node:timers/promises';
import { findProject } from '../checkout/project.js';
import { readSettings } from '../checkout/settings.js';
import { readEvent } from '../clients/adapter.js';
import { CLIENT_NAMES, CLIENTS, type ClientName } from '../clients/clients.js';
import { readPayload, senderOf } from '../clients/payload.js';
import { Actor } from '../session/actor.js';
import { ensureWatcher, register, staysRegistered, unregister } from '../session/background.js';
import { hasStarted, isAtPrompt } from '../session/session.state.js';
import { isLive } from '../session/sessions.js';
import { deliverWake } from '../session/waking.rules.js';
import { PROBE, variable } from '../system/environment.js';
import { EXIT } from '../system/failure.js';
import { stderr } from '../system/terminal.js';

const LOOK_MS = 200;
/** How often it sees that there is a watcher to decide. */
const WATCHER_MS = 5000;
/** The hook that starts the session runs beside this one. */
const START_MS = 10_000;
/** Claude Code ends it after a day, so an old one makes way while a new one is sure to come. */
const OLD_SECONDS = 3600;

async function actorToWake(name: ClientName, isUsers: boolean): Promise<Actor | undefined> {
  const { adapter, waking } = CLIENTS[name];
  if (!waking || waking.command || waking.mayWait?.() === false) return undefined;
  const payload = readPayload() ?? {};
  const event = senderOf(name, payload) === name ? readEvent(adapter, payload) : undefined;
  if (!event || event.subagentId) return undefined;
  const actor = new Actor(event.sessionId);
  const project = actor.session.project ?? findProject(event.cwd);
  if (!project || (isUsers && !project.isWired) || !readSettings(project).wake) return undefined;
  for (let waited = 0; waited < START_MS; waited += LOOK_MS, await sleep(LOOK_MS))
    if (hasStarted(actor.session) && isLive(actor.session)) return actor;
  return undefined;
}

/** The text to wake the session with. Undefined once the session no longer needs this process. */
async function nextWake(actor: Actor): Promise<string | undefined> {
  for (let looks = 1; staysRegistered(actor, 'waker'); looks++, await sleep(LOOK_MS)) {
    const { text } = actor.decide(deliverWake);
    const { session } = actor;
    const isOld = process.uptime() > OLD_SECONDS && !isAtPrompt(session, Date.now());
    if (text || session.end || isOld) return text;
    if (looks % (WATCHER_MS / LOOK_MS) > 0) continue;
    if (!isLive(session)) break;
    ensureWatcher(actor);
  }
  return undefined;
}

/** Waits until mail is to wake the session, and says so on stderr. Otherwise it ends in silence. */
export async function wake(name: string, { user = false } = {}): Promise<void> {
  if (!CLIENT_NAMES.includes(name as ClientName)) return;
  if (variable(PROBE)) return void (process.exitCode = EXIT.wake);
  // The ordinary hook of the same event reports any fault.
  const actor = await actorToWake(name as ClientName, user).catch(() => undefined);
  if (!actor || !register(actor, 'waker')) return;
  const text = await nextWake(actor);
  unregister(actor, 'waker');
  if (!text) return;
  stderr().write(`${text}\n`);
  process.exitCode = EXIT.wake;
}
