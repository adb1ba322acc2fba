import { signal } from '@preact/signals';
import type { ProblemBody, ProblemCode } from '../../core/problem.js';
import { queryString } from '../route.js';
import { setClockBy } from './clock.js';
import { stored } from './stored.js';

const PATIENCE_MS = 30_000;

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
  return new CallFailure(problem.code ?? 'unavailable', detail, problem.hint);
}

/** A successful response of a route under /api/. */
export async function request(route: string, init: RequestInit): Promise<Response> {
  const sent = token.peek();
  const headers = sent ? { authorization: `Bearer ${sent}` } : undefined;
  const response = await fetch(`api/${route}`, { ...init, headers });
  setClockBy(response);
  if (response.ok) return response;
  if (response.status === 401 && sent === token.peek()) {
    tokenNeed.value ??= sent ? 'refused' : 'missing';
    token.value = undefined;
  }
  throw await refusalOf(response);
}

export type Get = <Answer>(route: string, input?: object) => Promise<Answer>;

/** Reads in one project, or outside any, until `signal` aborts. */
export function reader(project_path: string | undefined, signal?: AbortSignal): Get {
  return async <Answer>(route: string, input?: object) => {
    const response = await request(`${route}?${queryString({ project_path, ...input })}`, {
      signal: AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), ...(signal ? [signal] : [])]),
    });
    return (await response.json()) as Answer;
  };
}

export async function post<Answer>(route: string, input: object): Promise<Answer> {
  const response = await request(route, {
    method: 'POST',
    body: JSON.stringify(input),
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  return (await response.json()) as Answer;
}
