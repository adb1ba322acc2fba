import type { Caller } from '../../api/contract.js';
import type { Actor } from '../identity/actor.js';
import type { SessionFacts } from '../identity/sessions.js';
import type { Turn } from '../identity/turn.js';
import { findEndpoint } from '../service/endpoint.js';
import { plainCalls } from '../service/quick-call.js';
import type { Project } from '../workspace/project.js';

const TIMEOUT_MS = 10_000;

/** A session as its watcher last saw it. */
export interface Watched {
  actor: Actor;
  turn: Turn;
  facts: SessionFacts;
}

/** The endpoint is read at each call, so that a login takes effect. */
export const callsIn =
  (project: Project): Caller =>
  (name, input) =>
    plainCalls(findEndpoint(), project, { timeoutMs: TIMEOUT_MS })(name, input);
