import type { LandingSettings } from '../checkout/settings.js';
import { messageOf } from '../system/failure.js';
import { type CheckFailure, runCheck } from './check.js';
import type { Merged } from './merging.js';
import type { Workshop } from './workshop.js';

/** What has come of merging and checking. `contained` means that the base has the work already. */
export type Result =
  | { kind: 'passed' | 'contained' }
  | { kind: 'conflict'; files: string[]; with?: string }
  | ({ kind: 'failed' } & CheckFailure);

/** One merge onto a base, and its check. */
export class Attempt {
  candidate: string | undefined;
  /** Undefined while the check runs. */
  result: Result | undefined;
  done: Promise<void> = Promise.resolve();
  private readonly stopping = new AbortController();

  constructor(
    readonly base: string,
    readonly settings: Required<LandingSettings>,
  ) {}

  /** `passed` remembers the trees that this check has passed, which need not be checked again. */
  start(workshop: Workshop, merged: Merged, passed = new Set<string>()): this {
    if ('conflicts' in merged) this.result = { kind: 'conflict', files: merged.conflicts };
    else if (merged.candidate === this.base) this.result = { kind: 'contained' };
    else {
      this.candidate = merged.candidate;
      const key = `${merged.tree} ${this.settings.check}`;
      this.done = (
        passed.has(key)
          ? Promise.resolve(undefined)
          : runCheck(workshop, this.settings, this.stopping.signal)
      )
        .catch((error: unknown) => ({ how: 'could not be run', output: messageOf(error) }))
        .then((failure) => {
          if (!failure) passed.add(key);
          this.result = failure ? { kind: 'failed', ...failure } : { kind: 'passed' };
        });
    }
    return this;
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return this.done;
  }
}
