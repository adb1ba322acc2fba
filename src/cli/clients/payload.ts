import { readPipedStdin } from '../system/read-text.js';
import { CLIENT_NAMES, CLIENTS, type ClientName } from './clients.js';
import type { Payload } from './tool-input.js';

export function readPayload(): Payload {
  const text = readPipedStdin();
  try {
    return { ...(JSON.parse(text) as Payload) };
  } catch {
    throw new Error('A hook takes one event, as JSON, on stdin.');
  }
}

/** The client whose event it is, as some run the hooks that were written for another. */
export const senderOf = (hook: ClientName, payload: Payload): ClientName =>
  CLIENT_NAMES.find(
    (other) => other !== hook && CLIENTS[other].borrows?.isSenderOf(payload, hook),
  ) ?? hook;
