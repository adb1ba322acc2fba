import { readPipedStdin } from '../system/read-text.js';
import { CLIENT_NAMES, CLIENTS, type ClientName } from './clients.js';
import type { Payload } from './tool-input.js';

export const NO_EVENT = 'A hook takes one event, as JSON, on stdin.';

/** Undefined if nothing came. */
export function readPayload(): Payload | undefined {
  const text = readPipedStdin();
  if (text === '') return undefined;
  try {
    return { ...(JSON.parse(text) as Payload) };
  } catch {
    throw new Error(NO_EVENT);
  }
}

/** The client whose event it is, as some run the hooks that were written for another. */
export const senderOf = (hook: ClientName, payload: Payload): ClientName =>
  CLIENT_NAMES.find(
    (other) => other !== hook && CLIENTS[other].borrows?.isSenderOf(payload, hook),
  ) ?? hook;
