import { Problem } from '../../protocol/problem.js';

interface CycleMember {
  id: number;
  agent_name: string;
}

/**
 * A cycle through this waiter, in which each waits for a reservation of the next one's agent.
 * `waitsFor` gives the waiting calls of the agents that block a waiter.
 */
export async function findCycle<W extends CycleMember>(
  start: W,
  waitsFor: (waiter: W) => Promise<W[]>,
): Promise<W[] | undefined> {
  const seen = new Set([start.id]);
  const trails = [[start]];
  for (const trail of trails) {
    for (const next of await waitsFor(trail.at(-1)!)) {
      if (next.id === start.id) return trail;
      if (!seen.has(next.id)) trails.push([...trail, next]);
      seen.add(next.id);
    }
  }
  return undefined;
}

/** The youngest waiter gives way. The agents are listed from it on. */
export function breakCycle(cycle: CycleMember[]): { victimId: number; agents: string[] } {
  const victimId = Math.max(...cycle.map(({ id }) => id));
  const at = cycle.findIndex(({ id }) => id === victimId);
  return {
    victimId,
    agents: [...cycle.slice(at), ...cycle.slice(0, at)].map(({ agent_name }) => agent_name),
  };
}

export function deadlock(agents: string[], extras: object): Problem {
  const chain = [...agents.slice(1), agents[0]].join(', who waits for ');
  return new Problem('deadlock', `Waiting would never end: ${agents[0]} waits for ${chain}.`, {
    hint: `Release or hand off what ${agents.at(-1)} is waiting for, then reserve all you need in one call.`,
    agents,
    ...extras,
  });
}
