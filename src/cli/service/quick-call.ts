import type { Caller } from '../../api/contract.js';
import { variable } from '../environment.js';
import { inProject, type Project } from '../workspace/project.js';
import type { Endpoint } from './endpoint.js';
import { foundNobody, send, type Sending } from './http.js';
import { operationNamed } from './known-operations.js';

const DEFAULT_TIMEOUT_MS = 500;
/** A write, such as a start, takes several round trips and waits for its project's turn. */
const WRITE_TURNS = 4;
/** Clients end a hook after ten seconds. */
const REVIVAL_MS = 7000;

/** Looking up `localhost` takes longer than the call, so its usual address goes first. */
async function viaLoopback<T>(endpoint: Endpoint, call: (to: Endpoint) => Promise<T>): Promise<T> {
  const url = endpoint.url.replace(/^http:\/\/localhost(?=[:/]|$)/, 'http://127.0.0.1');
  try {
    return await call({ ...endpoint, url });
  } catch (error) {
    if (url === endpoint.url || !foundNobody(error)) throw error;
    return call(endpoint);
  }
}

/** One try each. Unless `sending` says so they start no service, which suits what runs unasked. */
export function plainCalls(endpoint: Endpoint, project: Project, sending: Sending): Caller {
  return (name, input) =>
    inProject(project, name, (names) =>
      viaLoopback(endpoint, (to) =>
        send(to, operationNamed(name), { ...names, ...input }, { revivalMs: 0, ...sending }),
      ),
    );
}

/** Calls for hooks and the guard, which someone is waiting on. */
export function quickCalls(endpoint: Endpoint, project: Project): Caller {
  const asked = Number(variable('AGENT_MAIL_HOOK_TIMEOUT_MS'));
  const timeoutMs = asked > 0 ? asked : DEFAULT_TIMEOUT_MS;
  const revivalMs = Math.max(timeoutMs, REVIVAL_MS);
  return (name, input) => {
    const turns = operationNamed(name).access === 'write' ? WRITE_TURNS : 1;
    return plainCalls(endpoint, project, { timeoutMs: turns * timeoutMs, revivalMs })(name, input);
  };
}
