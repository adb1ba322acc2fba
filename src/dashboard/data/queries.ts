import type { Reservation, ReservationsAnswer, WaitersAnswer } from '../../files/files.answers.js';
import type { TrackedAnswer } from '../../mail/mail.answers.js';
import type { AgentsAnswer, ProjectsAnswer } from '../../sessions/sessions.answers.js';
import type { Get } from './api.js';
import type { Topic } from './changes.js';
import type { Query } from './use-query.js';

export type ListedAgent = AgentsAnswer['agents'][number];
export type ListedWaiter = WaitersAnswer['waiters'][number];
export type TrackedMessage = TrackedAnswer['messages'][number];

/** A project may have 50,000 reservations; a view reads only so many. */
export const MOST_RESERVATIONS = 2000;

/** A query that is one GET. */
export function getQuery<T>(route: string, input: object, topics?: Topic[]): Query<T> {
  return { key: [route, input], load: (get) => get<T>(route, input), topics };
}

export const projectsQuery: Query<ProjectsAnswer> = {
  ...getQuery('projects', {}, ['project']),
  isOutsideProjects: true,
};

/** Presence is not in the log, hence the timer. */
export const agentsQuery: Query<AgentsAnswer> = {
  ...getQuery('agents', { counts: true }, ['session', 'agent', 'message', 'reservation']),
  everyMs: 10_000,
};

/** Nor is the queue. */
export const waitersQuery: Query<WaitersAnswer> = {
  ...getQuery('files/waiters', {}, ['reservation', 'session']),
  everyMs: 3000,
};

export function messagesQuery(input: object): Query<TrackedAnswer> {
  return getQuery('mail/messages', input, ['message']);
}

export function reservationsQuery(filter: {
  agent_name?: string;
  at?: string;
}): Query<ReservationsAnswer> {
  const load = async (get: Get): Promise<ReservationsAnswer> => {
    const reservations: Reservation[] = [];
    for (;;) {
      const after_id = reservations.at(-1)?.id;
      const page = await get<ReservationsAnswer>('files/reservations', { ...filter, after_id });
      reservations.push(...page.reservations);
      if (!page.has_more || reservations.length >= MOST_RESERVATIONS)
        return { reservations, has_more: page.has_more };
    }
  };
  // The past does not change.
  return { key: ['reservations', filter], load, topics: filter.at ? undefined : ['reservation'] };
}
