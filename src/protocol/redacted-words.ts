import { few } from '../common/text.js';

const NAMED = 10;

type Things = Record<'messages' | 'tasks' | 'reservations', number[]>;

/** Such as "message 2, 3; the reason of reservation 1". Empty if there are none. */
export function namesOf({ messages, tasks, reservations }: Things): string {
  const named = (noun: string, ids: number[]): string[] =>
    ids.length > 0 ? [`${noun} ${few(ids, NAMED)}`] : [];
  return [
    ...named('message', messages),
    ...named('task', tasks),
    ...named('the reason of reservation', reservations),
  ].join('; ');
}

/** What else the redaction of a message has changed, as a sentence with a space before it. */
export function alsoRedacted(also: Things | undefined): string {
  const names = also && namesOf(also);
  return names ? ` Its words were also taken out of ${names}.` : '';
}
