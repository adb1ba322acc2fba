import type { Agent } from '../agents/agents.answers.js';
import type { AgentEvent } from '../agents/agents.events.js';
import { isInTurn, isPerson } from '../protocol/activity.js';
import { fieldProblem } from '../protocol/problem.js';

/** `running` are the agents with a session, and `caller` counts as active. A person may retire a name that a person has mistyped or given up. */
export function requireNoneActive(names: string[], running: Agent[], caller: string): void {
  const isByPerson = running.some((agent) => agent.agent_name === caller && isPerson(agent));
  const isAtWork = (agent: Agent): boolean =>
    isInTurn(agent.activity) || (agent.status === 'active' && !(isByPerson && isPerson(agent)));
  const isActive = (name: string): boolean =>
    name === caller || running.some((agent) => agent.agent_name === name && isAtWork(agent));
  const active = names.filter(isActive);
  if (active.length === 0) return;
  throw fieldProblem(
    'agent_active',
    'names',
    `${active.join(', ')} ${active.length > 1 ? 'are' : 'is'} active. Nobody was retired.`,
    'An agent can be retired once its session has ended, or after ten silent minutes at its prompt.',
  );
}

export const retirement = (agent_name: string, by: string): AgentEvent => ({
  type: 'agent.retired',
  agent_name: by,
  data: { agent_name },
});
