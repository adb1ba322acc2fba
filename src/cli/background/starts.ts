import { join } from 'node:path';
import { Notes } from '../identity/notes.js';

const PREFIX = 'start-';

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

/** The starts of the background service. They are numbered, and only one caller can take a number. */
export class Starts {
  private readonly notes: Notes<never>;

  constructor(folder: string) {
    this.notes = new Notes(join(folder, 'starts'));
  }

  latest(): Start | undefined {
    const number = Math.max(0, ...this.numbers());
    if (number === 0) return undefined;
    try {
      return JSON.parse(this.notes.textOf(PREFIX + number)!) as Start;
    } catch {
      // A power cut can leave it empty.
      return { number, state: 'stopping', at: 0 };
    }
  }

  claim(start: Start): boolean {
    if (!this.notes.claim(PREFIX + start.number, JSON.stringify(start))) return false;
    // The one before stays, for whoever has just read its number.
    for (const old of this.numbers()) if (old < start.number - 1) this.notes.unclaim(PREFIX + old);
    return true;
  }

  /** Only the latest counts, so that is the one which the lock's holder speaks through. */
  note(changes: Partial<Start>): void {
    const start = this.latest();
    if (start) this.notes.set(PREFIX + start.number, JSON.stringify({ ...start, ...changes }));
  }

  private numbers(): number[] {
    return this.notes.marks(PREFIX).map((mark) => Number(mark.slice(PREFIX.length)) || 0);
  }
}
