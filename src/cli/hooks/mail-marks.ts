import type { MessageHeader } from '../../mail/mail.answers.js';
import type { Actor } from '../identity/actor.js';

/** Those of the messages that no hook has brought up for this purpose before. */
export const firstTime = <Mail extends MessageHeader>(
  purpose: 'announced' | 'stopped',
  { notes }: Actor,
  messages: Mail[],
): Mail[] =>
  // With its time, since ids begin again in a new database.
  messages.filter(({ id, created_at }) =>
    notes.claim(`${purpose}-${id}-${Date.parse(created_at)}`),
  );
