import type { Clone } from '../changes/clone.js';
import type { LandingSettings } from '../checkout/settings.js';
import { messageOf } from '../system/failure.js';
import { type CheckFailure, runCheck } from './check.js';
import { committedSettings } from './committed-settings.js';
import type { Merged } from './merging.js';
import type { Refused } from './target-branch.js';
import type { Workshop } from './workshop.js';

/** What has come of merging and checking. `contained` means that the base has the work already. */
export type Result =
  | { kind: 'passed' | 'contained' }
  | { kind: 'conflict'; files: string[] }
  | Refused
  | ({ kind: 'failed' } & CheckFailure);

/** One merge onto a base, and its check. */
export class Attempt {
  candidate: string | undefined;
  /** Undefined while the check runs. */
  result: Result | undefined;
  done: Promise<void> = Promise.resolve();
  private readonly stopping = new AbortController();

  constructor(
    private readonly clone: Clone,
    readonly base: string,
    readonly settings: Required<LandingSettings>,
  ) {}

  /** `passed` remembers the trees that this check has passed, which need not be checked again. */
  start(workshop: Workshop, merged: Merged, passed = new Set<string>()): this {
    if ('conflicts' in merged) {
      this.result = { kind: 'conflict', files: merged.conflicts };
      return this;
    }
    const settings = committedSettings(this.clone, merged.candidate);
    if (merged.candidate === this.base) this.result = { kind: 'contained' };
    else if (typeof settings === 'string')
      this.result = {
        kind: 'refused',
        why: `nothing could land after it, as its ${settings.slice(0, -1)}`,
        output: '',
      };
    else {
      this.candidate = merged.candidate;
      this.done = this.check(workshop, `${merged.tree} ${this.settings.check}`, passed);
    }
    return this;
  }

  private async check(workshop: Workshop, key: string, passed: Set<string>): Promise<void> {
    const failure = passed.has(key)
      ? undefined
      : await runCheck(workshop, this.settings, this.stopping.signal).catch((error: unknown) => ({
          how: 'could not be run',
          output: messageOf(error),
        }));
    if (!failure) passed.add(key);
    this.result = failure ? { kind: 'failed', ...failure } : { kind: 'passed' };
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return this.done;
  }
}
