import { variable } from '../environment.js';
import { inProject, type Project } from '../workspace/project.js';
import type { Endpoint } from './endpoint.js';
import { send, type Input, type HttpRoute } from './http.js';

const DEFAULT_TIMEOUT_MS = 500;

export type QuickCall = <Answer>(
  method: HttpRoute['method'],
  path: string,
  input: Input,
) => Promise<Answer>;

/** Looking up `localhost` takes longer than the call, so its usual address goes first. */
async function viaLoopback<T>(endpoint: Endpoint, call: (to: Endpoint) => Promise<T>): Promise<T> {
  const url = endpoint.url.replace(/^http:\/\/localhost(?=[:/]|$)/, 'http://127.0.0.1');
  try {
    return await call({ ...endpoint, url });
  } catch (error) {
    const { code } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
    if (url === endpoint.url || code !== 'ECONNREFUSED') throw error;
    return call(endpoint);
  }
}

/** Calls for hooks and the guard, which someone is waiting on: one try, and a short one. */
export function quickCalls(endpoint: Endpoint, project: Project): QuickCall {
  const asked = Number(variable('AGENT_MAIL_HOOK_TIMEOUT_MS'));
  const timeoutMs = asked > 0 ? asked : DEFAULT_TIMEOUT_MS;
  return (method, path, input) =>
    inProject(project, { path }, (names) =>
      viaLoopback(endpoint, (to) =>
        send(to, { method, path }, { ...names, ...input }, { timeoutMs }),
      ),
    );
}
