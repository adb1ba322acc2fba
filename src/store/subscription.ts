import type { Logged } from '../core/events.js';
import { ProjectDeleted } from '../protocol/problem.js';

/** The topic of every event. */
export const ANY_EVENT = '*';

export interface Interest {
  topics: string[];
  /** Narrows the topics' events to those worth waking for. */
  concerns?(event: Logged): boolean;
}

/** A waiting call's alarm. A wake-up that comes while the call is reading is kept for its next sleep. */
export class Subscription {
  private woken = false;
  /** The events of the present sleep, unless it was also woken without one. */
  private news?: Logged[];
  private endSleep?: () => void;
  private isProjectDeleted = false;

  constructor(
    readonly interest: Interest,
    private readonly signal: AbortSignal,
    private readonly onClose: () => void,
  ) {
    signal.addEventListener('abort', this.wake);
  }

  readonly wake = (): void => {
    this.news = undefined;
    this.ring();
  };

  /** From now on its sleep throws. */
  noteDeletion(): void {
    this.isProjectDeleted = true;
    this.wake();
  }

  wakeFor(event: Logged): void {
    this.news?.push(event);
    this.ring();
  }

  /**
   * Resolves when woken, or after the given time. If events alone woke it, it gives them: they are all
   * that were of interest since the last sleep. Otherwise it gives nothing, and the caller must read.
   */
  async sleep(milliseconds: number): Promise<Logged[] | undefined> {
    if (!this.woken && !this.signal.aborted) {
      this.news = [];
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.endSleep = resolve;
        timer = setTimeout(resolve, Math.max(1, Math.ceil(milliseconds)));
      });
      clearTimeout(timer);
    }
    if (this.isProjectDeleted) throw new ProjectDeleted();
    const { news } = this;
    [this.woken, this.news] = [false, undefined];
    return news?.length ? news : undefined;
  }

  close(): void {
    this.signal.removeEventListener('abort', this.wake);
    this.onClose();
  }

  private ring(): void {
    this.woken = true;
    this.endSleep?.();
  }
}
