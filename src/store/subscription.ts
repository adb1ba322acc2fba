import type { Logged } from '../core/events.js';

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
  private endSleep?: () => void;

  constructor(
    readonly interest: Interest,
    private readonly signal: AbortSignal,
    private readonly onClose: () => void,
  ) {
    signal.addEventListener('abort', this.wake);
  }

  readonly wake = (): void => {
    this.woken = true;
    this.endSleep?.();
  };

  /** Resolves when woken, or after the given time. */
  async sleep(milliseconds: number): Promise<void> {
    if (!this.woken && !this.signal.aborted) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.endSleep = resolve;
        timer = setTimeout(resolve, Math.max(1, Math.ceil(milliseconds)));
      });
      clearTimeout(timer);
    }
    this.woken = false;
  }

  close(): void {
    this.signal.removeEventListener('abort', this.wake);
    this.onClose();
  }
}
