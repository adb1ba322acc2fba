import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SharedFlags } from '../commands/context.js';
import { EXIT, messageOf } from '../failure.js';
import { print, warn } from '../output/text.js';
import { readStdin } from '../read-text.js';
import { findEndpoint } from '../service/endpoint.js';
import { quickCalls } from '../service/quick-call.js';
import { findProject, type Project } from '../workspace/project.js';
import { SessionNotes } from '../workspace/session-notes.js';
import { readEvent, type Adapter, type HookEvent, type Payload } from './adapter.js';
import { ADAPTERS, type HookClient } from './adapters.js';
import { HookSession } from './hook-session.js';

function hasCursorHooks({ root = '.' }: Project): boolean {
  const file = join(root, '.cursor/hooks.json');
  return existsSync(file) && readFileSync(file, 'utf8').includes(' hook cursor');
}

async function respond(
  adapter: Adapter,
  event: HookEvent,
  isBorrowed: boolean,
  flags: SharedFlags,
): Promise<object | undefined> {
  const notes = new SessionNotes(event.sessionId);
  // A session stays in its project when the agent changes to a folder outside it.
  const project = notes.read()?.project ?? (await findProject(event.cwd, flags.project));
  if (!project || (isBorrowed && hasCursorHooks(project))) return undefined;
  const call = quickCalls(findEndpoint(flags.url), project);
  const text = await new HookSession(adapter, event, project, notes, call)[event.moment]();
  return text === undefined ? undefined : adapter.answer(event.moment, text);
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
export async function runHook(client: string, flags: SharedFlags = {}): Promise<void> {
  if (flags.as) process.env.AGENT_MAIL_AGENT = flags.as;
  if (!Object.hasOwn(ADAPTERS, client)) {
    warn(`No hook is named ${client}. There are ${Object.keys(ADAPTERS).join(', ')}.`);
    process.exitCode = EXIT.refused;
    return;
  }
  let adapter = ADAPTERS[client as HookClient];
  let event: HookEvent | undefined;
  try {
    const payload = await readPayload();
    // Cursor runs Claude Code's hooks as well as its own.
    const isBorrowed = client === 'claude' && 'cursor_version' in payload;
    if (isBorrowed) adapter = ADAPTERS.cursor;
    event = readEvent(adapter, payload);
    const answer = event && (await respond(adapter, event, isBorrowed, flags));
    if (answer) print(JSON.stringify(answer));
  } catch (error) {
    const warning = `${messageOf(error)} Going on without mail and reservations.`;
    warn(warning);
    // Most tools hide a hook's stderr, so the user is told once, at the start.
    if (event?.moment === 'start' && adapter.notice)
      print(JSON.stringify(adapter.notice(`agent-mail: ${warning}`)));
  }
}
