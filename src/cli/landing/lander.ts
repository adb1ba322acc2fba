// Takes one landing through its line. The line is for speed and fairness: what keeps the target green is that
// only a candidate which has passed is pushed, and that git refuses it if the target has moved.
import { isDeepStrictEqual } from 'node:util';
import type { Landing, LineAnswer } from '../../landings/landings.answers.js';
import { EXIT, Failure } from '../system/failure.js';
import { warn } from '../system/terminal.js';
import { Attempt, type Result } from './attempt.js';
import type { Job, LandingResult } from './job.js';
import { landedParts } from './landed-before.js';
import { aheadOf, foundationOf, mustPublish } from './line.rules.js';
import { mergeOnto } from './merging.js';
import type { PlaceInLine } from './place-in-line.js';
import type { Workshop } from './workshop.js';

/** How often pushes from outside the line may overtake a landing that is first. */
const MOST_OVERTAKEN = 20;

export class Lander {
  private attempt: Attempt | undefined;
  private settings: Job['settings'];
  private readonly passed = new Set<string>();
  private readonly published = new Map<string, boolean>();
  private lastStep: object | undefined;
  /** The target's tip, and who was ahead when it was read. */
  private known: { tip: string; ahead: string } | undefined;
  private overtaken = 0;
  private readonly said = new Set<string>();

  constructor(
    private readonly job: Job,
    private readonly workshop: Workshop,
    private readonly place: PlaceInLine,
  ) {
    this.settings = job.settings;
  }

  async run(): Promise<LandingResult> {
    try {
      for (let view = await this.place.next(); ;) {
        if (view.landing.state === 'abandoned')
          throw new Failure(
            EXIT.refused,
            'The line gave this landing up, as it was silent for a minute.',
            'Land it again.',
          );
        const isOnBase = await this.keepOnBase(view);
        const { attempt } = this;
        const result = attempt?.result;
        if (isOnBase) await this.reportStep(attempt!);
        const isDue = isOnBase && result && aheadOf(view).length === 0;
        const verdict = isDue && (await this.conclude(attempt, result));
        if (verdict) return verdict;
        view = await this.place.next(
          view,
          isDue ? Promise.resolve() : result ? undefined : attempt?.done,
        );
      }
    } finally {
      await this.attempt?.stop();
    }
  }

  private say(progress: string): void {
    if (!this.said.has(progress)) warn(progress);
    this.said.add(progress);
  }

  /** Merges and checks anew if what is ahead has changed. Gives false while there is nothing to build on. */
  private async keepOnBase(view: LineAnswer): Promise<boolean> {
    const base = await this.baseIn(aheadOf(view));
    if (!base) return false;
    if (base === this.attempt?.base && isDeepStrictEqual(this.settings, this.attempt.settings))
      return true;
    await this.attempt?.stop();
    const { job, workshop, settings } = this;
    const merged = await mergeOnto(
      workshop,
      job.work,
      base,
      settings.land_by,
      await landedParts(job, settings, base),
    );
    if ('isSquashed' in merged && settings.land_by === 'rebase')
      this.say('Its commits cannot be replayed one by one, so they are squashed.');
    this.attempt = new Attempt(job.clone, base, settings).start(workshop, merged, this.passed);
    return true;
  }

  private async baseIn(ahead: Landing[]): Promise<string | undefined> {
    const { target } = this.job;
    const foundation = foundationOf(ahead);
    if (foundation === 'unsettled') return undefined;
    if (foundation === 'none') return this.tipAfter(ahead);
    this.known = undefined;
    if (foundation.candidate === this.attempt?.base || (await target.obtain(foundation))) {
      this.say('It is checked on top of the landings ahead of it.');
      return foundation.candidate!;
    }
    if (foundation.published === false)
      this.say(
        'The remote takes no refs under refs/agent-mail/, so this is checked once those ahead have landed.',
      );
    return undefined;
  }

  /** It asks again only when one ahead has left or stepped aside. */
  private async tipAfter(landings: Landing[]): Promise<string> {
    const ahead = landings.map(({ id }) => id).join();
    if (this.known?.ahead === ahead) return this.known.tip;
    const tip = await this.job.target.tip();
    this.settings = this.job.target.settingsAt(tip);
    this.known = { tip, ahead };
    return tip;
  }

  private async reportStep({ base, candidate, result }: Attempt): Promise<void> {
    const { place, published } = this;
    const state = !result ? 'checking' : result.kind === 'passed' ? 'passed' : 'aside';
    const offered = state === 'aside' ? undefined : candidate;
    if (offered && !published.has(offered) && mustPublish(place.view!))
      published.set(
        offered,
        await this.job.target.publish(this.workshop, place.landing.id, offered),
      );
    const step = {
      state,
      base,
      candidate: offered,
      published: published.get(offered ?? ''),
    } as const;
    if (!isDeepStrictEqual(step, this.lastStep)) await place.step(step);
    this.lastStep = step;
  }

  /** For the first in line. Undefined if the target has moved, so that it must merge and check again. */
  private async conclude(
    { base, candidate }: Attempt,
    result: Result,
  ): Promise<LandingResult | undefined> {
    const { target, clone } = this.job;
    // A target that was wound back would take the candidate too, and with it what was taken out.
    let tip = await target.tip();
    if (tip === base) {
      if (result.kind !== 'passed') return { ...result, base };
      // Its tasks' reviews are looked at once more.
      this.lastStep = undefined;
      await this.reportStep(this.attempt!);
      const refusal = await target.move(this.workshop, base, candidate!);
      tip = refusal ? await target.tip() : candidate!;
      // The push may have worked though its answer was lost.
      if (clone.history.contains(tip, candidate!)) return { ...result, base, candidate };
      if (tip === base) return { ...refusal!, base };
    }
    if (++this.overtaken > MOST_OVERTAKEN)
      return {
        kind: 'refused',
        why: `pushes from outside the line have overtaken it ${MOST_OVERTAKEN} times`,
        output: '',
        base,
      };
    this.say(`${target.name} has moved, so it is merged and checked again.`);
    this.known = undefined;
    return undefined;
  }
}
