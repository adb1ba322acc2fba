import type { Caller } from '../../api/contract.js';
import { unique } from '../../common/collections.js';
import { LIMITS } from '../../protocol/limits.js';
import type { EndAnswer } from '../../sessions/sessions.answers.js';
import { ignoreUnknownProject, isRefusal } from '../failure.js';
import { worksIn } from '../workspace/place.js';
import type { Project } from '../workspace/project.js';
import { Actor, BRIEFED } from './actor.js';
import { hasDied, isSameProcess } from './processes.js';
import { allSessions, othersNamed, type SessionFacts } from './sessions.js';

interface Ending {
  actor: Actor;
  call: Caller;
}

/** Ends an agent, unless another session on this machine works under its name. Gives what it held. */
export async function endAgent(
  { actor, call }: Ending,
  agent_name: string,
): Promise<Partial<EndAnswer>> {
  const session = actor.session.read();
  if (session && othersNamed(agent_name, session).length > 0) return {};
  const answer = await call('end_session', { agent_name }).catch((error: unknown) =>
    isRefusal(error, 'unknown_agent') ? undefined : ignoreUnknownProject(error),
  );
  return answer ?? {};
}

/** Ends the agents of a session and of its subagents. */
export async function endAgents(ending: Ending): Promise<void> {
  const { actor, call } = ending;
  const name = await actor.name(call);
  for (const each of unique([name ?? [], actor.takenNames()].flat())) {
    const { released = [], reopened } = await endAgent(ending, each);
    // Whoever ends it a second time gets nothing.
    if (each === name && (released.length > 0 || reopened))
      actor.session.update({ released: released.slice(0, LIMITS.pathsPerCall), reopened });
  }
}

/** Ends the agents of a session whose client has died, unless it has been taken up again. */
export async function endCrashed(ending: Ending, facts: SessionFacts): Promise<void> {
  const { actor, call } = ending;
  const agent = await actor.agent(call);
  if (!isSameProcess(actor.session.read()?.process, facts.process)) return;
  actor.session.unclaim(BRIEFED);
  actor.session.update({ endedAt: Date.now(), hasCrashed: true });
  if (agent && worksIn(agent, facts.project)) await endAgents(ending);
}

/** Ends the project's sessions that died with their watchers, as at a reboot. One that fails waits for the next start. */
export async function endUnwatched({ actor, call }: Ending, { name }: Project): Promise<void> {
  const dead = allSessions().filter(
    ({ id, project, endedAt, process }) =>
      id !== actor.sessionId &&
      project.name === name &&
      !endedAt &&
      process?.isCertain &&
      hasDied(process),
  );
  await Promise.allSettled(
    dead.map((facts) => endCrashed({ actor: new Actor(facts.id), call }, facts)),
  );
}
