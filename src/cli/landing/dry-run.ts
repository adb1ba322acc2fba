import { quote } from '../../common/text.js';
import { somePaths } from '../../wording/lines.js';
import { EXIT, Failure } from '../system/failure.js';
import { Attempt } from './attempt.js';
import type { Job, LandingResult } from './job.js';
import { landedParts } from './landed-before.js';
import { type Merged, mergeOnto, type Work } from './merging.js';
import type { Workshop } from './workshop.js';

/** Merges and checks outside the line, on top of these branches. */
export async function dryRun(
  job: Job,
  workshop: Workshop,
  tip: string,
  others: string[],
  signal: AbortSignal,
): Promise<LandingResult> {
  const { settings, target, work } = job;
  const merge = async (each: Work, onto: string): Promise<Merged> =>
    mergeOnto(
      workshop,
      each,
      onto,
      settings.land_by,
      await landedParts({ ...job, work: each }, settings, onto),
    );
  let base = tip;
  for (const branch of others) {
    const merged = await merge({ branch, commit: await target.tipOf(branch) }, base);
    if ('conflicts' in merged)
      throw new Failure(
        EXIT.refused,
        `${quote(branch)} itself conflicts, in ${somePaths(merged.conflicts, 500)}, so your work was not tried with it.`,
      );
    base = merged.candidate;
  }
  // With no base, it is checked even if it adds nothing.
  const attempt = new Attempt(job.clone, '', settings).start(workshop, await merge(work, base));
  signal.addEventListener('abort', () => void attempt.stop());
  await (signal.aborted ? attempt.stop() : attempt.done);
  signal.throwIfAborted();
  return { ...attempt.result!, base: tip };
}
