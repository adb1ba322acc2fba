import { variable } from '../environment.js';
import { inProject, type Project } from '../workspace/project.js';
import type { Connection } from './connection.js';
import { send, type Input, type Route } from './http.js';

const DEFAULT_TIMEOUT_MS = 500;

export type QuickCall = <Answer>(
  method: Route['method'],
  path: string,
  input: Input,
) => Promise<Answer>;

/** Looking up `localhost` takes longer than the call, so its usual address goes first. */
async function viaLoopback<T>(
  connection: Connection,
  call: (to: Connection) => Promise<T>,
): Promise<T> {
  const url = connection.url.replace(/^http:\/\/localhost(?=[:/]|$)/, 'http://127.0.0.1');
  try {
    return await call({ ...connection, url });
  } catch (error) {
    const { code } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
    if (url === connection.url || code !== 'ECONNREFUSED') throw error;
    return call(connection);
  }
}

/** Calls for hooks and the guard, which someone is waiting on: one try, and a short one. */
export function quickCalls(connection: Connection, project: Project): QuickCall {
  const asked = Number(variable('AGENT_MAIL_HOOK_TIMEOUT_MS'));
  const timeoutMs = asked > 0 ? asked : DEFAULT_TIMEOUT_MS;
  return (method, path, input) =>
    inProject(project, { path }, (names) =>
      viaLoopback(connection, (to) =>
        send(to, { method, path }, { ...names, ...input }, { timeoutMs }),
      ),
    );
}
