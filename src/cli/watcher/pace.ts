import { isWithin } from '../system/clock.js';

const LONGEST_REST_MS = 120_000;

/** Makes work rest some times as long as it took, so that a large checkout is not read without pause. */
export class Pace {
  private last = { at: 0, ms: 0, restMs: 0 };

  constructor(private readonly times: number) {}

  get isResting(): boolean {
    return isWithin(this.last.restMs, this.last.at);
  }

  /** It goes by the shorter of the last two runs, as the machine may have slept during one. */
  async run<T>(work: () => Promise<T> | T): Promise<T> {
    const begun = performance.now();
    const result = await work();
    const ms = performance.now() - begun;
    const restMs = Math.min(this.times * Math.min(ms, this.last.ms), LONGEST_REST_MS);
    this.last = { at: Date.now(), ms, restMs };
    return result;
  }
}
