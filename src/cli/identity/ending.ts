import type { Caller } from '../../api/contract.js';
import { unique } from '../../core/collections.js';
import { LIMITS } from '../../core/limits.js';
import type { EndAnswer } from '../../sessions/sessions.answers.js';
import { ignoreUnknownProject, isRefusal } from '../failure.js';
import type { Actor } from './actor.js';
import { othersNamed } from './sessions.js';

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
    if (each === name)
      actor.session.update({ released: released.slice(0, LIMITS.pathsPerCall), reopened });
  }
}
