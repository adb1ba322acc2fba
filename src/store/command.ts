import type { Assumptions } from './assumptions.js';
import type { Call, RetryKey } from './call.js';
import type { Wanted } from './lookups.js';
import type { Transaction } from './transaction.js';

export interface Command<T = unknown> {
  /** Reads and records through the transaction only. It may run again if its batch fails. */
  run(tx: Transaction): Promise<T>;
  /** What `run` will look up. It is read in the round trip that takes the lock. */
  needs?: Wanted[];
  assumptions?: Assumptions;
  bytes?: number;
  retry?: RetryKey;
  /** Whether this answer is the one to repeat for the retry key; by default every answer is. */
  isFinal?(answer: T): boolean;
}

export const needsOf = ({ needs = [], assumptions }: Command): Wanted[] => [
  ...(assumptions?.unconfirmed ?? []),
  ...needs,
];

/** What a command adds to its call's. `bytes` is the memory that it keeps beyond the request. */
export type CommandOptions<T> = Pick<Command<T>, 'needs' | 'bytes' | 'isFinal'>;

export function commandOf<T>(
  call: Call,
  run: Command<T>['run'],
  { needs = [], bytes = 0, isFinal }: CommandOptions<T>,
): Command<T> {
  const { retry, assumptions, prelude } = call;
  return {
    run: prelude ? (tx) => prelude(tx).then(() => run(tx)) : run,
    needs: call.needs.concat(needs),
    bytes: call.bytes + bytes,
    retry,
    assumptions,
    isFinal,
  };
}
