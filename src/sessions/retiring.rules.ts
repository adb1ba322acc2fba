import type { Agent } from '../agents/agents.answers.js';
import type { AgentEvent } from '../agents/agents.events.js';
import { fieldProblem } from '../protocol/problem.js';

/** `running` are the agents with a session, and `caller` counts as active. */
export function requireNoneActive(names: string[], running: Agent[], caller: string): void {
  const isActive = (name: string): boolean =>
    name === caller ||
    running.some(({ agent_name, status }) => agent_name === name && status === 'active');
  const active = names.filter(isActive);
  if (active.length === 0) return;
  throw fieldProblem(
    'agent_active',
    'names',
    `${active.join(', ')} ${active.length > 1 ? 'are' : 'is'} active. Nobody was retired.`,
    'An agent can be retired once its session has ended, or after ten silent minutes.',
  );
}

export const retirement = (agent_name: string, by: string): AgentEvent => ({
  type: 'agent.retired',
  agent_name: by,
  data: { agent_name },
});
