import { join } from 'node:path';
import type { Caller } from '../../api/contract.js';
import type { Project } from '../checkout/project.js';
import { isWithin } from '../system/clock.js';
import { NOTES_FOLDER, variable } from '../system/environment.js';
import { Journal } from '../system/journal.js';
import { callOnce } from './call.js';
import type { Endpoint } from './endpoint.js';
import { foundNobody, wasSilent, type Sending } from './http.js';
import { routeNamed } from './routes.js';

/** Clients end a hook after ten seconds, and it needs some of those to say that it got no answer. */
export const PATIENCE_MS = 8000;
const LEAST_TIMEOUT_MS = 500;
const REVIVAL_MS = 7000;
/** A service that has used up a hook's patience counts as down for this long, or until it answers. */
const DOWN_FOR_MS = 30_000;

/** When each service last let a hook's time run out, by its address. */
type Silences = Record<string, number | undefined>;

const silences = new Journal<Silences, { url: string; isSilent: boolean }>(
  join(NOTES_FOLDER, 'silences.jsonl'),
  {},
  (since, { url, isSilent }, at) => ({ ...since, [url]: isSilent ? at : undefined }),
);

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
    viaLoopback(endpoint, (to) =>
      callOnce({ endpoint: to, project }, routeNamed(name), input, {
        revivalMs: 0,
        ...sending,
      }),
    );
}

/** Calls for hooks and the guard. A call that fails lets an edit through, so only a service that is known to be down is given up on quickly. */
export function quickCalls(endpoint: Endpoint, project: Project): Caller {
  const asked = Number(variable('AGENT_MAIL_HOOK_TIMEOUT_MS'));
  const leastMs = asked > 0 ? asked : LEAST_TIMEOUT_MS;
  const { url } = endpoint;
  return async (name, input) => {
    const isDown = isWithin(DOWN_FOR_MS, silences.read()[url]);
    const leftMs = endpoint.deadline ? endpoint.deadline - process.uptime() * 1000 : PATIENCE_MS;
    const sending = {
      timeoutMs: Math.ceil(Math.max(leastMs, isDown ? 0 : leftMs)),
      revivalMs: Math.max(leastMs, Math.min(leftMs, REVIVAL_MS)),
    };
    try {
      const answer = await plainCalls(endpoint, project, sending)(name, input);
      if (isDown) silences.append({ url, isSilent: false });
      return answer;
    } catch (error) {
      if (wasSilent(error) && !isDown && leftMs > PATIENCE_MS / 2)
        silences.append({ url, isSilent: true });
      throw error;
    }
  };
}
