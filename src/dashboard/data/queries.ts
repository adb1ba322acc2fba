import type { AnswerOf, Exactly, InputOf, OperationName } from '../../api/contract.js';
import type {
  RefusalsAnswer,
  ReservationsAnswer,
  WaitersAnswer,
} from '../../files/files.answers.js';
import type { TrackedAnswer } from '../../mail/mail.answers.js';
import { LIMITS } from '../../protocol/limits.js';
import type { AgentsAnswer, ProjectsAnswer } from '../../sessions/sessions.answers.js';
import type { Topic } from './changes.js';
import type { Query } from './use-query.js';

export type ListedAgent = AgentsAnswer['agents'][number];
export type ListedWaiter = WaitersAnswer['waiters'][number];
export type TrackedMessage = TrackedAnswer['messages'][number];

/** A query that is one call. */
export function queryOf<Name extends OperationName, Input extends InputOf<Name>>(
  name: Name,
  input: Exactly<Input, Name>,
  topics?: Topic[],
): Query<AnswerOf<Name>> {
  return { key: [name, input], load: (call) => call<Name, Input>(name, input), topics };
}

export const projectsQuery: Query<ProjectsAnswer> = {
  ...queryOf('list_projects', {}, ['project']),
  isOutsideProjects: true,
};

/** Presence is not in the log, hence the timer. */
export const agentsQuery: Query<AgentsAnswer> = {
  ...queryOf('list_agents', { counts: true }, [
    'session',
    'agent',
    'message',
    'reservation',
    'task',
  ]),
  everyMs: 10_000,
};

/** Nor are the queue and the refusals. */
export const waitersQuery: Query<WaitersAnswer> = {
  ...queryOf('list_waiters', {}, ['reservation', 'session']),
  everyMs: 3000,
};

export const refusalsQuery = (agent_name?: string): Query<RefusalsAnswer> => ({
  ...queryOf('list_refusals', { agent_name }, ['reservation', 'session']),
  everyMs: 3000,
});

export type ReservationScope = Pick<InputOf<'list_reservations'>, 'agent_name' | 'at' | 'path'>;

/** A project may have 50,000; a view reads one page. Those of the past do not change. */
export const reservationsQuery = (scope: ReservationScope): Query<ReservationsAnswer> =>
  queryOf(
    'list_reservations',
    { ...scope, limit: LIMITS.reservationsPerPage },
    scope.at ? undefined : ['reservation'],
  );
