import { existsSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { escapeControls } from '../../common/plain-text.js';
import { CURSOR_GETS_NO_EVENT } from '../../wording/hook-texts.js';
import { mayJoin } from '../checkout/joining.js';
import { findProject, type Project } from '../checkout/project.js';
import { type Adapter, type HookEvent, readEvent, type Reply } from '../clients/adapter.js';
import type { Client } from '../clients/client.js';
import { CLIENT_NAMES, type ClientName, CLIENTS } from '../clients/clients.js';
import { NO_EVENT, readPayload, senderOf } from '../clients/payload.js';
import type { Payload } from '../clients/tool-input.js';
import { findEndpoint } from '../service-client/endpoint.js';
import { PATIENCE_MS } from '../service-client/quick-call.js';
import { Actor } from '../session/actor.js';
import { hasStarted } from '../session/session.state.js';
import { answerOnce } from '../session/telling.rules.js';
import { PROBE, type SharedFlags, variable } from '../system/environment.js';
import { EXIT, messageOf } from '../system/failure.js';
import { readUntrustedFile } from '../system/read-text.js';
import { digestOf } from '../system/short-digest.js';
import { warn } from '../system/terminal.js';
import type { Hook } from './hook.js';
import { respond, respondToFault, tellOfStayingOut } from './respond.js';

export interface HookFlags extends SharedFlags {
  /** It was installed for the user, and so acts only in checkouts that are wired up. */
  user?: boolean;
  allowTools?: boolean;
}

/** Clients end the hook of a session's end after three seconds. */
const END_PATIENCE_MS = 2000;

/** Whether a client that came through another's hooks has its own here, which then do the work. */
function hasOwnHooks({ root = '.' }: Pick<Project, 'root'>, name: ClientName): boolean {
  const file = CLIENTS[name].borrows?.ownHooksFile;
  return (
    file !== undefined &&
    existsSync(join(root, file)) &&
    readUntrustedFile(join(root, file)).includes(` hook ${name}`)
  );
}

function actorOf({ delegatingTool }: Adapter, { sessionId, subagentId, tool }: HookEvent): Actor {
  const main = new Actor(sessionId);
  // Where a subagent's events look like its parent's, all during the call that runs it are its own.
  const running = tool.name && tool.name !== delegatingTool ? main.session.delegations : [];
  const subagent = subagentId ?? (running.length > 1 ? 'several' : running[0]);
  if (subagent === undefined) return main;
  // Its parent may be a subagent too, or have been cleared since.
  return new Actor(Actor.withId(sessionId)?.sessionId ?? sessionId, subagent);
}

/** The project to act in. `isBarred` is set where the user's install stays out of the one that is named. */
function projectOfEvent(
  { session }: Actor,
  { cwd }: HookEvent,
  flags: HookFlags,
): { project?: Project; isBarred?: true } {
  // A session stays in its project when the agent changes to a folder outside it.
  const isRunning = hasStarted(session) && !session.end;
  const project = isRunning
    ? session.project
    : (findProject(cwd, flags.project) ?? session.project);
  if (!flags.user) return { project };
  if (!project?.isWired) return {};
  return isRunning || mayJoin(project) ? { project } : { isBarred: true };
}

async function answer(name: ClientName, payload: Payload, flags: HookFlags): Promise<object[]> {
  const sender = senderOf(name, payload);
  const client: Client = CLIENTS[sender];
  const event = readEvent(client.adapter, payload);
  if (!event) return [];
  const actor = actorOf(client.adapter, event);
  let reply: Reply;
  try {
    const { project, isBarred } = projectOfEvent(actor, event, flags);
    if (variable(PROBE)) return [{ project: project?.name ?? null }];
    if (project && sender !== name && hasOwnHooks(project, sender)) return [];
    const install = [client.borrows?.ownHooksFile ? sender : name, flags.user].join();
    const hook: Hook = {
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
      isToAnswer() {
        const hookEvent = digestOf([sender, event, payload.tool_use_id]);
        return actor.decide((session, now) => answerOnce(session, now, { hookEvent, install }))
          .answers;
      },
    };
    reply = await respond(hook);
    if (isBarred && !reply.refusal) reply = tellOfStayingOut(hook);
  } catch (error) {
    reply = respondToFault({ client, event, actor }, error);
  }
  return client.adapter.answer(event.moment, reply);
}

/**
 * Cursor appends the event to the hook's line. In Claude Code's lines, which it also runs, and in those that
 * 1.1.0 wrote for it, the event goes to `; exit 0` and the hook gets none.
 */
function answerWithoutEvent(name: string): object[] {
  const root = variable('CURSOR_PROJECT_DIR');
  if (!root) throw new Error(NO_EVENT);
  const isCovered = [root, homedir()].some((folder) => hasOwnHooks({ root: folder }, 'cursor'));
  if ((isCovered && name !== 'cursor') || !findProject(root)?.isWired) return [];
  return CLIENTS.cursor.adapter.answer('afterTool', { context: CURSOR_GETS_NO_EVENT });
}

/** Answers one event. It never exits 2, which the clients take as an order to block. */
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
    const payload = readPayload();
    const answers = payload
      ? await answer(name as ClientName, payload, flags)
      : answerWithoutEvent(name);
    const lines = answers.map((line) => JSON.stringify(line));
    const text = lines.filter((line) => line !== '{}').join('\n');
    // Making a stream of stdout would slow the hook.
    if (text) writeFileSync(1, `${escapeControls(text)}\n`);
  } catch (error) {
    warn(`${messageOf(error)} Going on without mail and reservations.`);
  }
}
