import type { ReservationsAnswer, WaitersAnswer } from '../../files/files.answers.js';
import type { AgentsAnswer } from '../../sessions/sessions.answers.js';
import { agentsQuery, reservationsQuery, waitersQuery } from '../data/queries.js';
import { useQuery, type Result } from '../data/use-query.js';

/** Who is there, what they hold and what they wait for: several panels combine the three. */
export interface Workforce {
  agents: Result<AgentsAnswer>;
  reservations: Result<ReservationsAnswer>;
  waiters: Result<WaitersAnswer>;
}

export function useWorkforce(): Workforce {
  return {
    agents: useQuery(agentsQuery),
    reservations: useQuery(reservationsQuery({})),
    waiters: useQuery(waitersQuery),
  };
}
