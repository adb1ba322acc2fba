import type { ReservationsAnswer, WaitersAnswer } from '../../files/files.answers.js';
import type { AgentsAnswer } from '../../sessions/sessions.answers.js';
import { agentsQuery, holdsQuery, waitersQuery } from '../data/queries.js';
import { useQuery, type Result } from '../data/use-query.js';

/** Who is there, what they hold and what they wait for: several panels combine the three. */
export interface Workforce {
  agents: Result<AgentsAnswer>;
  holds: Result<ReservationsAnswer>;
  waiters: Result<WaitersAnswer>;
}

export function useWorkforce(onlyHoldsOf?: string): Workforce {
  return {
    agents: useQuery(agentsQuery),
    holds: useQuery(holdsQuery({ agent_name: onlyHoldsOf })),
    waiters: useQuery(waitersQuery),
  };
}
