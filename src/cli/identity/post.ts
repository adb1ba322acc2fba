import type { Notes } from './notes.js';
import { isIdInUse } from './processes.js';

/** A holder that has not renewed for this long is stuck, or its id is another process's by now. */
const STALE_MS = 60_000;

/** A job that one process does for a session. The last to take it has it, and any other leaves. */
export class Post {
  constructor(
    private readonly notes: Notes<unknown>,
    private readonly mark: 'watcher' | 'waker',
  ) {}

  get isFilled(): boolean {
    return isIdInUse(this.holder) && this.notes.ageOf(this.mark) < STALE_MS;
  }

  private get holder(): number {
    return Number(this.notes.textOf(this.mark));
  }

  giveTo(pid: number): void {
    this.notes.set(this.mark, String(pid));
  }

  /** False once this process no longer has it. */
  renew(): boolean {
    if (this.holder !== process.pid) return false;
    if (this.notes.ageOf(this.mark) > STALE_MS / 3) this.giveTo(process.pid);
    return true;
  }

  leave(): void {
    if (this.holder === process.pid) this.notes.unclaim(this.mark);
  }
}
