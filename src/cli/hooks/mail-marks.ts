import type { MessageHeader } from '../../mail/mail.answers.js';
import type { Actor } from '../identity/actor.js';

type Purpose = 'announced' | 'stopped' | 'woke';

/** With its time, since ids begin again in a new database. */
const markOf = (purpose: Purpose, { id, created_at }: MessageHeader): string =>
  `${purpose}-${id}-${Date.parse(created_at)}`;

/** Those of the messages that no hook has brought up for this purpose before. */
export const firstTime = <Mail extends MessageHeader>(
  purpose: Purpose,
  { notes }: Actor,
  messages: Mail[],
): Mail[] => messages.filter((message) => notes.claim(markOf(purpose, message)));

export const isNews = ({ notes }: Actor, message: MessageHeader): boolean =>
  !notes.has(markOf('announced', message)) && !notes.has(markOf('woke', message));
