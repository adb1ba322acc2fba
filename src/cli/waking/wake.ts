import { setTimeout as sleep } from 'node:timers/promises';
import { CLIENT_NAMES, CLIENTS, type ClientName } from '../clients/clients.js';
import { EXIT } from '../failure.js';
import { readEvent } from '../hooks/adapter.js';
import { readPayload, senderOf } from '../hooks/payload.js';
import { Actor } from '../identity/actor.js';
import { Post } from '../identity/post.js';
import { isLive, type SessionFacts } from '../identity/sessions.js';
import { Turn } from '../identity/turn.js';
import { stderr } from '../output/text.js';
import { findProject } from '../workspace/project.js';
import { readSettings } from '../workspace/settings.js';
import { Waker } from './waker.js';

const LOOK_MS = 1000;
/** The hook that starts the session runs beside this one. */
const START_MS = 10_000;
/** Claude Code ends it after a day, so an old one makes way while a new one is sure to come. */
const OLD_SECONDS = 3600;

async function onceStarted({ session }: Actor): Promise<SessionFacts | undefined> {
  for (const deadline = Date.now() + START_MS; Date.now() < deadline; await sleep(100)) {
    const facts = session.read();
    if (facts && isLive(facts)) return facts;
  }
  return undefined;
}

async function actorToWake(name: ClientName, isUsers: boolean): Promise<Actor | undefined> {
  const { adapter, waking } = CLIENTS[name];
  if (!waking || waking.command || waking.mayWait?.() === false) return undefined;
  const payload = readPayload();
  const event = senderOf(name, payload) === name ? readEvent(adapter, payload) : undefined;
  if (!event || event.subagentId) return undefined;
  const actor = new Actor(event.sessionId);
  const project = actor.session.read()?.project ?? (await findProject(event.cwd));
  if (!project || (isUsers && !project.isWired) || !readSettings(project).wake) return undefined;
  return (await onceStarted(actor)) && actor;
}

/** Waits until mail is to wake the session, and says so on stderr. Otherwise it ends in silence. */
export async function wake(name: string, { user = false } = {}): Promise<void> {
  const isKnown = CLIENT_NAMES.includes(name as ClientName);
  // The ordinary hook of the same event reports any fault.
  const actor = isKnown
    ? await actorToWake(name as ClientName, user).catch(() => undefined)
    : undefined;
  if (!actor) return;
  const post = new Post(actor.session, 'waker');
  if (post.isFilled) return;
  post.giveTo(process.pid);
  process.on('exit', () => post.leave());
  const timer = setInterval(() => {
    const facts = actor.session.read();
    const isOld = process.uptime() > OLD_SECONDS && !new Turn(actor).isAtPrompt;
    if (!facts || !isLive(facts) || !post.renew() || isOld) process.exit();
  }, LOOK_MS);
  const text = await new Waker(actor).next();
  clearInterval(timer);
  post.leave();
  stderr().write(`${text}\n`);
  process.exitCode = EXIT.wake;
}
