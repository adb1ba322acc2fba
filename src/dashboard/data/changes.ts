/** The part of an event's type before the dot. */
export type Topic = 'project' | 'session' | 'agent' | 'message' | 'reservation';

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
