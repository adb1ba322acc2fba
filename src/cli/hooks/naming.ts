// Starts an actor's agent, and follows the names that it gives our tools.
import { isSameName } from '../../common/text.js';
import type { StartAnswer } from '../../sessions/sessions.answers.js';
import { placeIn, worksOnThisMachine } from '../checkout/place.js';
import { objectOf, type Payload, textOf } from '../clients/tool-input.js';
import { endAgent } from '../session/ending.js';
import { namesakes } from '../session/identity.rules.js';
import { hasStarted } from '../session/session.state.js';
import { openSessions } from '../session/sessions.js';
import { isUnreachable, wasRefused } from '../system/failure.js';
import { ownToolOf, type ProjectHook } from './hook.js';

/** Ends the session of a client that crashed, which would otherwise be listed for ever. */
const IDLE_TIMEOUT_SECONDS = 86_400;

/** Starts the actor's agent, which from then on is the one that its id stands for. */
export async function startAs(
  { actor, client, event, project, call }: ProjectHook,
  agent_name: string | undefined,
): Promise<StartAnswer> {
  const answer = await call('start_session', {
    agent_name,
    session_id: actor.id,
    program: client.program,
    model: event.model,
    idle_timeout_seconds: IDLE_TIMEOUT_SECONDS,
    ...placeIn(project),
  });
  actor.append({ type: 'named', name: answer.agent.agent_name });
  return answer;
}

/** Our tool's answer within a client's result, and each thing that the client has wrapped it in. */
function layersOf(result: unknown, depth = 0): Payload[] {
  const layer = objectOf(result);
  const inner = layer.content ?? layer[0] ?? layer.text;
  return [layer, ...(inner && depth < 4 ? layersOf(inner, depth + 1) : [])];
}

/** The agent that an answer of `start_session` or `reserve_files` is for. A brief start has it in `_meta`. */
function agentIn(result: unknown): string | undefined {
  return layersOf(result)
    .flatMap((each) => [each.agent, objectOf(each.reservations)[0], each._meta])
    .map((owner) => textOf(objectOf(owner).agent_name))
    .find(Boolean);
}

const hasFailed = (result: unknown): boolean =>
  layersOf(result).some((each) => each.isError ?? each.is_error ?? each.error);

/** Whether a name is someone else's, on whose behalf the call was made: it was there first, or works elsewhere. */
async function belongsToAnotherAgent({ actor, call }: ProjectHook, name: string): Promise<boolean> {
  const { agent } = await call('get_agent', { name });
  const { session, knownNames } = actor;
  if (knownNames.some((each) => isSameName(each, name))) return false;
  if (!hasStarted(session) || !session.arrivedAt) return true;
  if (!agent.started_at || agent.started_at < session.arrivedAt) return true;
  if (agent.host !== null && !worksOnThisMachine(agent)) return true;
  return namesakes(name, session, openSessions()).length > 0;
}

/** Follows the name that the agent has just given one of our tools. */
export async function followToolCall(hook: ProjectHook): Promise<void> {
  const { actor } = hook;
  const { input, result } = hook.event.tool;
  const operation = ownToolOf(hook)?.name;
  if (operation !== 'start_session' && operation !== 'reserve_files') return;
  // Only a subagent's name is read from the tool's result: over HTTP the service may generate it, and it appears
  // nowhere else.
  const name = textOf(input.agent_name) ?? (actor.isSubagent ? agentIn(result) : undefined);
  const current = [actor.state.name ?? '', actor.session.name ?? ''];
  if (!name || current.some((each) => isSameName(each, name))) return;
  try {
    if (operation === 'reserve_files' && (await belongsToAnotherAgent(hook, name))) return;
    if (operation === 'start_session' || actor.isSubagent) await startAs(hook, name);
    else actor.append({ type: 'name-used', name });
  } catch (error) {
    // The tool was refused the name too, and has said so.
    if (wasRefused(error)) return;
    const wasGiven = operation === 'start_session' && !actor.isSubagent && !hasFailed(result);
    if (wasGiven && isUnreachable(error)) actor.append({ type: 'renaming', name });
    throw error;
  }
}

/** After a session has taken a name of its own, the one it was given ends, unless it holds files or a task. */
export async function leaveName(hook: ProjectHook, name: string | undefined): Promise<void> {
  const { actor, call } = hook;
  const { name: current, names } = actor.state;
  if (!name || actor.isSubagent || !names.includes(name) || isSameName(name, current ?? name))
    return;
  if ((await call('get_agent', { name })).reservations.length > 0) return;
  if ((await call('list_tasks', { agent_name: name, state: 'claimed' })).tasks.length > 0) return;
  await endAgent(hook, name);
  actor.append({ type: 'name-left', name });
}

/** Finishes a change of name that a lapse cut short, or takes it back if the service refuses the name. */
export async function finishRenaming(hook: ProjectHook): Promise<void> {
  const { name, renaming } = hook.actor.state;
  if (!renaming) return;
  try {
    await startAs(hook, name);
  } catch (error) {
    if (!wasRefused(error)) throw error;
    hook.actor.append({ type: 'name-left', name: name! });
  }
  await leaveName(hook, renaming.from);
}
