import type { Reservation } from '../../files/files.answers.js';
import type { ListedAgent, TrackedMessage, Waiter } from '../data/queries.js';

export type Concern =
  | { kind: 'mail'; message: TrackedMessage }
  | { kind: 'waiter'; waiter: Waiter }
  | { kind: 'idle'; agent: ListedAgent; holds: Reservation[] };

/** What the person may have to act on, most pressing first. */
export function concernsOf(
  messages: TrackedMessage[],
  waiters: Waiter[],
  agents: ListedAgent[],
  holds: Reservation[],
): Concern[] {
  const mail = (...importances: TrackedMessage['importance'][]): Concern[] =>
    messages
      .filter(({ importance }) => importances.includes(importance))
      .map((message) => ({ kind: 'mail', message }));
  const holdsByAgent = Map.groupBy(holds, ({ agent_name }) => agent_name);
  const idleHolders = agents
    .filter(({ status, agent_name }) => status === 'idle' && holdsByAgent.has(agent_name))
    .map((agent): Concern => ({ kind: 'idle', agent, holds: holdsByAgent.get(agent.agent_name)! }));
  return [
    ...mail('urgent'),
    ...waiters.map((waiter): Concern => ({ kind: 'waiter', waiter })),
    ...idleHolders,
    ...mail('high'),
    ...mail('normal', 'low'),
  ];
}
