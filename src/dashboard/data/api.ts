import { signal } from '@preact/signals';
import type { AnswerOf, Caller, OperationName } from '../../api/contract.js';
import { PROGRAM_HEADER } from '../../core/program-header.js';
import { PERSONS_PROGRAMS } from '../../protocol/activity.js';
import { addressOf, type HttpRoute } from '../../protocol/route.js';
import { setClockBy } from './clock.js';
import { refusalOf } from './failure.js';
import { stored } from './stored.js';

/** The build fills it in. */
declare const ROUTES: Record<OperationName, HttpRoute>;

const PATIENCE_MS = 30_000;

export const token = stored<string>('token');
/** Set while the service wants a token: because none was sent, or because it refused ours. */
export const tokenNeed = signal<'missing' | 'refused' | undefined>(undefined);

/** The response to a call that succeeded, still to be read. */
export async function request(
  name: OperationName,
  input: object,
  signal: AbortSignal,
): Promise<Response> {
  const sent = token.peek();
  const route = ROUTES[name];
  // Relative, as a proxy may serve the page from a folder.
  const response = await fetch(`.${addressOf(route, input)}`, {
    method: route.method,
    headers: {
      [PROGRAM_HEADER]: PERSONS_PROGRAMS.page,
      ...(sent && { authorization: `Bearer ${sent}` }),
    },
    body: route.method === 'POST' ? JSON.stringify(input) : undefined,
    signal,
  });
  setClockBy(response);
  if (response.ok) return response;
  if (response.status === 401 && sent === token.peek()) {
    tokenNeed.value ??= sent ? 'refused' : 'missing';
    token.value = undefined;
  }
  throw await refusalOf(response);
}

export async function answerTo<Name extends OperationName>(
  name: Name,
  input: object,
  stop?: AbortSignal,
): Promise<AnswerOf<Name>> {
  const signal = AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), ...(stop ? [stop] : [])]);
  return (await (await request(name, input, signal)).json()) as AnswerOf<Name>;
}

/** Calls in one project, or outside any, until `stop` aborts. */
export const callsIn =
  (project_path: string | undefined, stop?: AbortSignal): Caller =>
  (name, input) =>
    answerTo(name, { project_path, ...input }, stop);
