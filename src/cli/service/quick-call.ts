import { variable } from '../environment.js';
import { inProject, type Project } from '../workspace/project.js';
import type { Connection } from './connection.js';
import { send, type Input, type Route } from './http.js';

const DEFAULT_TIMEOUT_MS = 700;

export type QuickCall = <Answer>(
  method: Route['method'],
  path: string,
  input: Input,
) => Promise<Answer>;

/** Calls for hooks and the guard, which someone is waiting on: one try, and a short one. */
export function quickCalls(connection: Connection, project: Project): QuickCall {
  const asked = Number(variable('AGENT_MAIL_HOOK_TIMEOUT_MS'));
  const timeoutMs = asked > 0 ? asked : DEFAULT_TIMEOUT_MS;
  return (method, path, input) =>
    inProject(project, { path }, (names) =>
      send(connection, { method, path }, { ...names, ...input }, { timeoutMs }),
    );
}
