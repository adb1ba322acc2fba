import { join } from 'node:path';
import { Journal } from '../system/journal.js';

export interface Start {
  number: number;
  state: 'starting' | 'listening' | 'stopping' | 'failed';
  /** When it began, or else when it failed. */
  at: number;
  /** Both are set once its process has the folder's lock. */
  pid?: number;
  version?: string;
  /** Why it failed; or while it is starting, why the one just before it did. */
  cause?: string;
}

/** A new start has a number. Any other event changes the latest, through which the lock's holder speaks. */
type StartEvent = Start | Partial<Omit<Start, 'number'>>;

/** The starts of the background service. Its state is the latest. */
export const startsIn = (folder: string): Journal<Start | undefined, StartEvent> =>
  new Journal<Start | undefined, StartEvent>(
    join(folder, 'starts.jsonl'),
    undefined,
    (latest, event) => ('number' in event ? event : latest && { ...latest, ...event }),
  );
