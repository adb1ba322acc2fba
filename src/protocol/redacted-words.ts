const NAMED = 10;

type Things = Record<'messages' | 'tasks' | 'reservations', number[]>;

/** Such as "message 2, 3; the reason of reservation 1". Empty if there are none. */
export function namesOf({ messages, tasks, reservations }: Things): string {
  const named = (noun: string, ids: number[]): string[] => {
    const rest = ids.length > NAMED ? ` and ${ids.length - NAMED} more` : '';
    return ids.length > 0 ? [`${noun} ${ids.slice(0, NAMED).join(', ')}${rest}`] : [];
  };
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
