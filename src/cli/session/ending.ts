import type { Caller } from '../../api/contract.js';
import { unique } from '../../common/collections.js';
import { LIMITS } from '../../protocol/limits.js';
import type { EndAnswer } from '../../sessions/sessions.answers.js';
import { worksIn } from '../checkout/place.js';
import type { Project } from '../checkout/project.js';
import { ignoreUnknownProject, isRefusal } from '../system/failure.js';
import { isSameProcess } from '../system/processes.js';
import { Actor } from './actor.js';
import { namesakes } from './identity.rules.js';
import { hasStarted, type Session, type SessionState } from './session.state.js';
import { openSessions } from './sessions.js';

interface Ending {
  actor: Actor;
  call: Caller;
}

/** Ends an agent, unless another session on this machine works under its name. Gives what it held. */
export async function endAgent(
  { actor: { session }, call }: Ending,
  agent_name: string,
): Promise<Partial<EndAnswer>> {
  if (hasStarted(session) && namesakes(agent_name, session, openSessions()).length > 0) return {};
  const answer = await call('end_session', { agent_name }).catch((error: unknown) =>
    isRefusal(error, 'unknown_agent') ? undefined : ignoreUnknownProject(error),
  );
  return answer ?? {};
}

/** Ends the agents of a session and of its subagents. */
export async function endAgents(ending: Ending): Promise<void> {
  const { actor, call } = ending;
  const name = await actor.name(call);
  for (const each of unique([name ?? [], actor.knownNames].flat())) {
    const { released = [], reopened = [] } = await endAgent(ending, each);
    const lost = { released: released.slice(0, LIMITS.pathsPerCall), reopened };
    // Ending an agent a second time gives nothing, which must not replace what the first gave.
    if (each === name && released.length + reopened.length > 0)
      actor.append({ type: 'work-lost', lost });
  }
}

/** Ends the agents of a session whose client has died, unless it has been resumed since. */
export async function endCrashed(call: Caller, { id, process, project }: Session): Promise<void> {
  const actor = new Actor(id);
  const agent = await actor.agent(call);
  const isSame = (latest: SessionState): boolean => isSameProcess(latest.process, process);
  if (!actor.appendIf(isSame, { type: 'ended', cause: 'crash' })) return;
  if (agent && worksIn(agent, project)) await endAgents({ actor, call });
}

/** Ends the project's sessions that died with their watchers, as at a reboot. One that fails waits for the next start. */
export async function endUnwatched({ actor, call }: Ending, { name }: Project): Promise<void> {
  const dead = openSessions().filter(
    (each) =>
      each.id !== actor.sessionId &&
      each.project.name === name &&
      !each.end &&
      each.process?.isCertain &&
      !each.isLive,
  );
  await Promise.allSettled(dead.map((session) => endCrashed(call, session)));
}
