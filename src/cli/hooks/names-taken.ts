import { hostname } from 'node:os';
import { isSameName } from '../../common/text.js';
import { isUnreachable, Refusal } from '../failure.js';
import { endAgent } from '../identity/ending.js';
import { othersNamed } from '../identity/sessions.js';
import { ignoreNotInService } from '../service/older-service.js';
import { startAs } from './naming.js';
import { ownToolOf } from './own-tools.js';
import { objectOf, textOf } from './tool-input.js';
import type { ProjectVisit } from './visit.js';

/** Holds a session's former name, until the service has heard that the new one is the session's. */
const RENAMED_FROM = 'renamed-from';

const BRIEF_ANSWER = /^(?:You are (\S+), in |Reserved for (\S+): )/;

/** Whose an answer of `start_session` or `reserve_files` is. Clients wrap it in a result, a list or text. */
function agentIn(result: unknown, depth = 0): string | undefined {
  const brief = typeof result === 'string' && BRIEF_ANSWER.exec(result);
  if (brief) return brief[1] ?? brief[2];
  const { agent, reservations, content, text, 0: first } = objectOf(result);
  const owner = agent ?? (Array.isArray(reservations) ? (reservations[0] as unknown) : undefined);
  const inner = content ?? first ?? text;
  if (owner) return textOf(objectOf(owner).agent_name);
  return inner && depth < 4 ? agentIn(inner, depth + 1) : undefined;
}

/** Whether a name is someone else's, on whose behalf the call was made: it was there first, or works elsewhere. */
async function isAnothers({ actor, call }: ProjectVisit, name: string): Promise<boolean> {
  const { host, started_at } = (await call('get_agent', { name })).agent;
  const session = actor.session.read();
  if (actor.takenNames().some((each) => isSameName(each, name))) return false;
  if (!session?.arrivedAt || !started_at || started_at < session.arrivedAt) return true;
  return (host ?? hostname()) !== hostname() || othersNamed(name, session).length > 0;
}

/** Follows the name that the agent has just given one of our tools. */
export async function followToolCall(visit: ProjectVisit): Promise<void> {
  const { actor, event } = visit;
  const operation = ownToolOf(visit)?.name;
  if (operation !== 'start_session' && operation !== 'reserve_files') return;
  // A session's name never comes from an answer. Over HTTP, a subagent may be given one only there.
  const name =
    textOf(event.tool.input.agent_name) ??
    (actor.isSubagent ? agentIn(event.tool.result) : undefined);
  const current = [actor.notes, actor.session].flatMap((notes) => notes.read()?.name ?? []);
  if (!name || current.some((each) => isSameName(each, name))) return;
  try {
    if (operation === 'reserve_files' && (await isAnothers(visit, name))) return;
    if (operation === 'start_session' || actor.isSubagent) await startAs(visit, name);
    else actor.remember(name);
  } catch (error) {
    const wasGiven = operation === 'start_session' && agentIn(event.tool.result) === name;
    if (isUnreachable(error) && wasGiven && !actor.isSubagent) {
      actor.notes.claim(RENAMED_FROM, current[0]);
      actor.remember(name, { goesBy: true });
    }
    // The tool was refused the name too, and has said so.
    if (!(error instanceof Refusal) || isUnreachable(error)) throw error;
  }
}

/** Finishes a change of name that a lapse cut short. */
export async function finishRenaming(visit: ProjectVisit): Promise<void> {
  const { notes } = visit.actor;
  const former = notes.textOf(RENAMED_FROM);
  if (former === undefined) return;
  const { agent } = await startAs(visit, notes.read()?.name);
  notes.unclaim(RENAMED_FROM);
  if (former && !isSameName(former, agent.agent_name)) await leaveName(visit, former);
}

async function holdsAnything({ call }: ProjectVisit, name: string): Promise<boolean> {
  if ((await call('get_agent', { name })).reservations.length > 0) return true;
  const claimed = await call('list_tasks', { agent_name: name, state: 'claimed' }).catch(
    ignoreNotInService,
  );
  return Boolean(claimed?.tasks.length);
}

/** After a session has taken a name of its own, the one it was given ends, unless it holds files or a task. */
export async function leaveName(visit: ProjectVisit, name: string): Promise<void> {
  const { actor } = visit;
  if (await holdsAnything(visit, name)) return;
  await endAgent(visit, name);
  actor.notes.update({ names: actor.notes.read()?.names.filter((each) => each !== name) });
}
