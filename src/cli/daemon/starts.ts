import { linkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf, ifPossible } from '../system/disk.js';
import { readIfSound, replaceFile } from '../system/private-file.js';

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

/**
 * The starts of the background service, a numbered file each. They are no journal, because the service
 * may be of another release than the program that starts it.
 */
export class Starts {
  private readonly folder: string;

  constructor(parent: string) {
    this.folder = join(parent, 'starts');
  }

  latest(): Start | undefined {
    const number = Math.max(0, ...this.numbers());
    if (number === 0) return undefined;
    // A power cut can leave it empty.
    return readIfSound(this.fileOf(number)) ?? { number, state: 'stopping', at: 0 };
  }

  /** False if another caller has taken the start's number. */
  add(start: Start): boolean {
    try {
      replaceFile(this.fileOf(start.number), JSON.stringify(start), { put: linkSync });
    } catch (error) {
      return (error as NodeJS.ErrnoException).code !== 'EEXIST';
    }
    // The one before stays, for whoever has just read its number.
    for (const old of this.numbers())
      if (old < start.number - 1) rmSync(this.fileOf(old), { force: true });
    return true;
  }

  /** Changes the latest start, which is that of the process that has the lock. */
  note(changes: Partial<Start>): void {
    const start = this.latest();
    const text = JSON.stringify({ ...start, ...changes });
    if (start) ifPossible(() => replaceFile(this.fileOf(start.number), text));
  }

  private fileOf(number: number): string {
    return join(this.folder, PREFIX + number);
  }

  private numbers(): number[] {
    return entriesOf(this.folder).flatMap((name) => Number(name.slice(PREFIX.length)) || []);
  }
}
