import type { Caller } from '../../api/contract.js';
import type { Clone } from '../changes/clone.js';
import type { LandingSettings } from '../checkout/settings.js';
import type { Result } from './attempt.js';
import type { Work } from './merging.js';
import type { TargetBranch } from './target-branch.js';

/** `base` is the tip of the target on which it was decided. */
export type LandingResult = { base: string; candidate?: string } & Result;

/** What a landing and a dry run both work with. */
export interface Job {
  clone: Clone;
  work: Work;
  target: TargetBranch;
  /** As the target had them at the start. */
  settings: Required<LandingSettings>;
  call: Caller;
}
