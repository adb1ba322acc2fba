import { signal } from '@preact/signals';
import type { AnswerOf, Caller, OperationName } from '../../api/contract.js';
import { hintOf, type Wording } from '../../core/next-step.js';
import type { ProblemBody, ProblemCode } from '../../core/problem.js';
import { addressOf, type HttpRoute } from '../../core/route.js';
import { setClockBy } from './clock.js';
import { stored } from './stored.js';

/** The build fills it in. */
declare const ROUTES: Record<OperationName, HttpRoute>;

const PATIENCE_MS = 30_000;

/** The steps that the page can meet, for a person who makes no calls. */
const PAGE_WORDING: Partial<Wording> = {
  start_project: () => 'A project appears when its first agent starts.',
  start_agent: () => 'The overview lists the agents.',
  find_message: () => 'Search finds messages.',
  find_thread: () => 'Search finds threads by what was said in them.',
  correct_fields: () => 'Correct that and try again.',
};

export const token = stored<string>('token');
/** Set while the service wants a token: because none was sent, or because it refused ours. */
export const tokenNeed = signal<'missing' | 'refused' | undefined>(undefined);

/** Why something could not be done, in words for the person. */
export class CallFailure extends Error {
  constructor(
    readonly code: ProblemCode | 'unreachable' | 'name_of_agent',
    detail: string,
    readonly hint?: string,
  ) {
    super(detail);
  }
}

export const asFailure = (error: unknown): CallFailure =>
  error instanceof CallFailure
    ? error
    : new CallFailure('unreachable', 'The service did not answer.', 'Check that it is running.');

async function refusalOf(response: Response): Promise<CallFailure> {
  // A proxy in between may answer with anything.
  const problem = (await response.json().catch(() => ({}))) as Partial<ProblemBody>;
  const detail = problem.detail ?? `The service answered with status ${response.status}.`;
  return new CallFailure(problem.code ?? 'unavailable', detail, hintOf(problem, PAGE_WORDING));
}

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
    headers: sent ? { authorization: `Bearer ${sent}` } : undefined,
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
