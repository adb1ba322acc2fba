import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { escapeControls } from '../../common/plain-text.js';
import { digestOf } from '../system/short-digest.js';
import type { Client } from '../clients/client.js';
import { CLIENT_NAMES, CLIENTS, type ClientName } from '../clients/clients.js';
import type { SharedFlags } from '../commands/context.js';
import { PROBE, variable } from '../environment.js';
import { EXIT, messageOf } from '../failure.js';
import { IN_SHELL, type Actor } from '../identity/actor.js';
import { warn } from '../output/text.js';
import { readSettingsFile } from '../read-text.js';
import { findEndpoint } from '../service/endpoint.js';
import { PATIENCE_MS, quickCalls } from '../service/quick-call.js';
import { mayJoin } from '../workspace/joining.js';
import { findProject, type Project } from '../workspace/project.js';
import { actorOfEvent } from './actor-of-event.js';
import { readEvent, type HookEvent, type Reply } from './adapter.js';
import { HookSession } from './hook-session.js';
import { tellOfLapse, tellOfStayingOut, withRecovery } from './lapses.js';
import { beforeOwnTool, ownToolOf } from './own-tools.js';
import { checkTool } from './tool-check.js';
import { readPayload, senderOf } from './payload.js';
import type { Payload } from './tool-input.js';
import type { Visit } from './visit.js';
import { noteEvent, withWatcher } from './watching.js';

export interface HookFlags extends SharedFlags {
  /** It was installed for the user, and so acts only in checkouts that are wired up. */
  user?: boolean;
  allowTools?: boolean;
}

/** Clients end the hook of a session's end after three seconds. */
const END_PATIENCE_MS = 2000;

const SPOKEN = 'spoken-';
/** No hook of the same event is still running after this. */
const SPOKEN_FOR_MS = 30_000;

/** The first install to ask speaks for an event, and for a repeat of it. */
function speaksFor({ session }: Actor, identity: unknown, install: string): boolean {
  for (const old of session.marks(SPOKEN))
    if (session.ageOf(old) > SPOKEN_FOR_MS) session.unclaim(old);
  const mark = SPOKEN + digestOf(identity);
  return session.claim(mark, install) || (session.textOf(mark) ?? install) === install;
}

/** Whether a client that came through another's hooks has its own here, which then do the work. */
function hasOwnHooks({ root = '.' }: Project, name: ClientName): boolean {
  const file = CLIENTS[name].borrows?.ownHooksFile;
  return (
    file !== undefined &&
    existsSync(join(root, file)) &&
    readSettingsFile(join(root, file)).includes(` hook ${name}`)
  );
}

async function respond(visit: Visit): Promise<Reply> {
  const { actor, endpoint, event, project } = visit;
  if (project) noteEvent(visit);
  if (event.moment === 'beforeTool') {
    const own = ownToolOf(visit);
    return own ? beforeOwnTool(visit, own) : checkTool(visit);
  }
  if (!project) return {};
  actor.notes.unclaim(IN_SHELL);
  return new HookSession({ ...visit, project, call: quickCalls(endpoint, project) })[
    event.moment
  ]();
}

/** The project to act in. `isBarred` is set where the user's install stays out of the one that is named. */
async function projectOfEvent(
  actor: Actor,
  { cwd }: HookEvent,
  flags: HookFlags,
): Promise<{ project?: Project; isBarred?: true }> {
  // A session stays in its project when the agent changes to a folder outside it.
  const known = actor.session.read();
  const isRunning = known && !known.endedAt;
  const project = isRunning
    ? known.project
    : ((await findProject(cwd, flags.project)) ?? known?.project);
  if (!flags.user) return { project };
  if (!project?.isWired) return {};
  return isRunning || mayJoin(project) ? { project } : { isBarred: true };
}

async function answer(name: ClientName, payload: Payload, flags: HookFlags): Promise<object[]> {
  const sender = senderOf(name, payload);
  const client: Client = CLIENTS[sender];
  const event = readEvent(client.adapter, payload);
  if (!event) return [];
  const actor = actorOfEvent(client.adapter, event);
  let reply: Reply;
  try {
    const { project, isBarred } = await projectOfEvent(actor, event, flags);
    if (variable(PROBE)) return [{ project: project?.name ?? null }];
    if (project && sender !== name && hasOwnHooks(project, sender)) return [];
    const identity = [sender, event, payload.tool_use_id];
    const install = [client.borrows?.ownHooksFile ? sender : name, flags.user].join();
    const visit: Visit = {
      client,
      event,
      actor,
      project,
      endpoint: {
        ...findEndpoint(),
        deadline: event.moment === 'end' ? END_PATIENCE_MS : PATIENCE_MS,
      },
      isUsers: flags.user ?? false,
      allowsTools: flags.allowTools ?? false,
      speaksForEvent: () => speaksFor(actor, identity, install),
    };
    reply = withWatcher(visit, await withRecovery(visit, await respond(visit)));
    if (isBarred && !reply.refusal) reply = tellOfStayingOut(visit);
  } catch (error) {
    reply = tellOfLapse({ client, event, actor }, error);
  }
  return client.adapter.answer(event.moment, reply);
}

/** Answers one event. It never exits 2, which the tools take as an order to block. */
export async function runHook(name: string, flags: HookFlags = {}): Promise<void> {
  // As variables, these reach the watcher too.
  if (flags.as) process.env.AGENT_MAIL_AGENT = flags.as;
  if (flags.url) process.env.AGENT_MAIL_URL = flags.url;
  if (!CLIENT_NAMES.includes(name as ClientName)) {
    warn(`No hook is named ${name}. There are ${CLIENT_NAMES.join(', ')}.`);
    process.exitCode = EXIT.refused;
    return;
  }
  try {
    const lines = (await answer(name as ClientName, readPayload(), flags)).map((line) =>
      JSON.stringify(line),
    );
    const text = lines.filter((line) => line !== '{}').join('\n');
    // Making a stream of stdout would slow the hook.
    if (text) writeFileSync(1, `${escapeControls(text)}\n`);
  } catch (error) {
    warn(`${messageOf(error)} Going on without mail and reservations.`);
  }
}
