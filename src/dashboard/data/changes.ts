import type { EventName } from '../../api/contract.js';

type TopicOf<Name> = Name extends `${infer Start}.${string}` ? Start : never;

/** The part of an event's type before the dot. Pins have their own, as they seldom change. */
export type Topic = TopicOf<EventName> | 'pin';

/** Called with no topic when anything may have changed. */
type Listener = (topic?: Topic) => void;

const listeners = new Set<Listener>();

export function onChange(listener: Listener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function announceChange(topic?: Topic): void {
  for (const listener of listeners) listener(topic);
}
