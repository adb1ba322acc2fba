import { inBrief, pathList, type Notice } from '../../mail/notices.rules.js';
import { LIMITS } from '../../protocol/limits.js';
import { invalidField } from '../../protocol/problem.js';
import type { PathRequest } from '../conflicts/conflicts.rules.js';
import type { Reservation } from '../files.answers.js';
import type { Waiter } from './waiters.queries.js';
import { requestOf } from './who-gets-paths.rules.js';

export const queuedBy = (agentName: string | undefined, line: Waiter[]): Waiter[] =>
  line.filter(({ agent_name, ttl_seconds }) => agent_name === agentName && ttl_seconds !== null);

/** The agent's queued places that ask for no more than this request does. */
export function placesWithin(request: PathRequest, line: Waiter[]): Waiter[] {
  const keys = new Set(request.patterns.map(({ key }) => key));
  return queuedBy(request.agent_name, line).filter(
    (waiter) =>
      (request.exclusive || !waiter.exclusive) &&
      requestOf(waiter).patterns.every(({ key }) => keys.has(key)),
  );
}

/** Asking again for the same keeps the place. Gives nothing if the request is to take a new one. */
export function ownPlace(request: PathRequest, line: Waiter[]): number | undefined {
  const same = placesWithin(request, line).find(
    ({ paths, exclusive }) =>
      paths.length === request.patterns.length && exclusive === request.exclusive,
  );
  if (same || queuedBy(request.agent_name, line).length < LIMITS.queuedPerAgent) return same?.id;
  throw invalidField(
    'queue',
    `You have ${LIMITS.queuedPerAgent} reserves queued already, which is the limit.`,
    'Release some, or queue for several paths in one call.',
  );
}

export const grantNotice = ({ agent_name, paths }: Waiter, granted: Reservation[]): Notice => ({
  to: agent_name,
  importance: 'high',
  subject: `What you queued for is yours: ${inBrief(paths)}`,
  body_md: `You now hold:\n\n${pathList(paths)}`,
  advice: ['granted'],
  premises: granted.map(({ id }) => ({ kind: 'held', id })),
});

export const leftLineNotice = ({ agent_name, paths }: Waiter, why: string): Notice => ({
  to: agent_name,
  importance: 'high',
  subject: `You are no longer queued for: ${inBrief(paths)}`,
  body_md: `${why}\n\nNothing was reserved of:\n\n${pathList(paths)}`,
  premises: paths.map((name) => ({ kind: 'not_queued', name })),
});
