import type { Reservation } from '../../files/files.answers.js';
import type { ListedAgent, TrackedMessage, ListedWaiter } from '../data/queries.js';

export type Concern =
  | { kind: 'mail'; message: TrackedMessage }
  | { kind: 'waiter'; waiter: ListedWaiter }
  | { kind: 'idle'; agent: ListedAgent; reservations: Reservation[] };

/** What the person may have to act on, most pressing first. */
export function concernsOf(
  messages: TrackedMessage[],
  waiters: ListedWaiter[],
  agents: ListedAgent[],
  reservations: Reservation[],
): Concern[] {
  const mail = (...importances: TrackedMessage['importance'][]): Concern[] =>
    messages
      .filter(({ importance }) => importances.includes(importance))
      .map((message) => ({ kind: 'mail', message }));
  const byAgent = Map.groupBy(reservations, ({ agent_name }) => agent_name);
  const idleHolders = agents
    .filter(({ status, agent_name }) => status === 'idle' && byAgent.has(agent_name))
    .map((agent): Concern => ({
      kind: 'idle',
      agent,
      reservations: byAgent.get(agent.agent_name)!,
    }));
  return [
    ...mail('urgent'),
    ...waiters.map((waiter): Concern => ({ kind: 'waiter', waiter })),
    ...idleHolders,
    ...mail('high'),
    ...mail('normal', 'low'),
  ];
}
