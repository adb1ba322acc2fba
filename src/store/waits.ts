import { Injectable } from '@nestjs/common';
import { withWarnings, type Warning } from '../core/shapes.js';
import { isUnavailable } from '../protocol/problem.js';
import type { ProjectCall } from './call.js';
import { ChangeFeed } from './change-feed.js';
import type { Interest } from './subscription.js';

export const OUTAGE_RETRY_MS = 500;

/** Which of a wait's tries this is. */
export interface Try {
  isFirst: boolean;
  /** Its time is up, so it should answer with what there is. */
  isLast: boolean;
  /** Brings the next try forward. */
  wake: () => void;
}

/** The next try comes after an event of interest, or after this long. */
export class NotYet {
  constructor(readonly retryInMs = Infinity) {}
}

/** What a read has found. `hopeless` says why waiting would not help. */
export interface Reading<T> {
  answer: T;
  satisfied: boolean;
  hopeless?: Warning;
}

/** The one loop of every call that waits. */
@Injectable()
export class Waits {
  constructor(private readonly feed: ChangeFeed) {}

  /** Tries until there is an answer. After its first try, a wait sits out an outage. */
  async until<T>(
    call: ProjectCall,
    seconds: number,
    interest: Interest,
    attempt: (which: Try) => Promise<T | NotYet>,
  ): Promise<T> {
    const deadline = performance.now() + seconds * 1000;
    // Most calls with no time to wait need no second try, and a subscription costs a read.
    let subscription = seconds > 0 ? this.feed.subscribe(call, interest) : undefined;
    const wake = (): void => subscription?.wake();
    try {
      for (let isFirst = true; ; isFirst = false) {
        const isLast = performance.now() >= deadline || this.feed.closing;
        const outcome = await attempt({ isFirst, isLast, wake }).catch((error: unknown) => {
          if (isFirst || isLast || !isUnavailable(error)) throw error;
          return new NotYet(OUTAGE_RETRY_MS);
        });
        if (!(outcome instanceof NotYet)) return outcome;
        subscription ??= this.feed.subscribe(call, interest);
        await subscription.sleep(
          Math.min(outcome.retryInMs, isLast ? Infinity : deadline - performance.now()),
        );
      }
    } finally {
      subscription?.close();
    }
  }

  /** Reads until `read` is satisfied or the time is up. Without `seconds` it reads once. */
  async read<T extends object>(
    call: ProjectCall,
    seconds: number | undefined,
    interest: Interest,
    read: () => Promise<Reading<T>>,
  ): Promise<T & { timed_out?: boolean }> {
    if (seconds === undefined) return (await read()).answer;
    // What was awaited may have come between the statements of a read, just before its agent ended.
    const readSurely = async (): Promise<Reading<T>> => {
      const first = await read();
      return first.hopeless && !first.satisfied ? read() : first;
    };
    let latest: Reading<T>;
    return this.until(call, seconds, interest, async ({ isFirst, isLast }) => {
      if (isFirst || !call.signal.aborted) latest = await readSurely();
      const { answer, satisfied, hopeless } = latest;
      if (satisfied) return { ...answer, timed_out: false };
      if (!isLast && !hopeless && !call.signal.aborted) return new NotYet();
      return withWarnings({ ...answer, timed_out: true }, hopeless ? [hopeless] : []);
    });
  }
}
