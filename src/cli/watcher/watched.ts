import type { Caller } from '../../api/contract.js';
import type { Project } from '../checkout/project.js';
import { findEndpoint } from '../service-client/endpoint.js';
import { plainCalls } from '../service-client/quick-call.js';
import type { Actor } from '../session/actor.js';
import { hasStarted, type Session } from '../session/session.state.js';
import { remarkOnce } from '../session/telling.rules.js';

const TIMEOUT_MS = 10_000;

/** A session as it was when one of its watcher's jobs began. */
export interface Watched {
  actor: Actor;
  session: Session;
}

/** The endpoint is read at each call, so that a login takes effect. */
export const callsIn =
  (project: Project): Caller =>
  (name, input) =>
    plainCalls(findEndpoint(), project, { timeoutMs: TIMEOUT_MS })(name, input);

/** Leaves a line for the next hook to show the person, once. A session that is forgotten stays so. */
export function remark(actor: Actor, text: string): void {
  if (hasStarted(actor.session))
    actor.decide((session) => remarkOnce(session, `agent-mail: ${text}`));
}
