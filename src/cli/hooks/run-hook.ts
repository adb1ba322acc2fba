import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '../clients/client.js';
import { CLIENTS, NAMES_WITH_HOOKS, type ClientName } from '../clients/clients.js';
import type { SharedFlags } from '../commands/context.js';
import { EXIT, messageOf } from '../failure.js';
import { print, warn } from '../output/text.js';
import { readStdin } from '../read-text.js';
import { findEndpoint } from '../service/endpoint.js';
import { quickCalls } from '../service/quick-call.js';
import { findProject, type Project } from '../workspace/project.js';
import { SessionNotes } from '../workspace/session-notes.js';
import { readEvent, type HookEvent, type Payload } from './adapter.js';
import { HookSession } from './hook-session.js';

/** Whether a client that came through another's hooks has its own here, which then do the work. */
function hasOwnHooks({ root = '.' }: Project, name: ClientName): boolean {
  const file = join(root, CLIENTS[name].borrows!.ownHooksFile);
  return existsSync(file) && readFileSync(file, 'utf8').includes(` hook ${name}`);
}

async function respond(
  client: Client,
  event: HookEvent,
  borrower: ClientName | undefined,
  flags: SharedFlags,
): Promise<object | undefined> {
  const notes = new SessionNotes(event.sessionId);
  // A session stays in its project when the agent changes to a folder outside it.
  const project = notes.read()?.project ?? (await findProject(event.cwd, flags.project));
  if (!project || (borrower && hasOwnHooks(project, borrower))) return undefined;
  const call = quickCalls(findEndpoint(flags.url), project);
  const text = await new HookSession(client, event, project, notes, call)[event.moment]();
  return text === undefined ? undefined : client.adapter!.answer(event.moment, text);
}

async function readPayload(): Promise<Payload> {
  const text = process.stdin.isTTY ? '' : await readStdin();
  try {
    return { ...(JSON.parse(text) as Payload) };
  } catch {
    throw new Error('A hook takes one event, as JSON, on stdin.');
  }
}

/** Answers one event. It never exits 2, which the tools take as an order to block. */
export async function runHook(name: string, flags: SharedFlags = {}): Promise<void> {
  if (flags.as) process.env.AGENT_MAIL_AGENT = flags.as;
  if (!NAMES_WITH_HOOKS.includes(name as ClientName)) {
    warn(`No hook is named ${name}. There are ${NAMES_WITH_HOOKS.join(', ')}.`);
    process.exitCode = EXIT.refused;
    return;
  }
  let client = CLIENTS[name as ClientName];
  let event: HookEvent | undefined;
  try {
    const payload = await readPayload();
    const borrower = NAMES_WITH_HOOKS.find((other) => {
      const { borrows } = CLIENTS[other];
      return borrows?.hooksOf === name && borrows.isSenderOf(payload);
    });
    if (borrower) client = CLIENTS[borrower];
    event = readEvent(client.adapter!, payload);
    const answer = event && (await respond(client, event, borrower, flags));
    if (answer) print(JSON.stringify(answer));
  } catch (error) {
    const warning = `${messageOf(error)} Going on without mail and reservations.`;
    warn(warning);
    // Most tools hide a hook's stderr, so the user is told once, at the start.
    if (event?.moment === 'start' && client.adapter!.notice)
      print(JSON.stringify(client.adapter!.notice(`agent-mail: ${warning}`)));
  }
}
