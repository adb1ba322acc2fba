import { invalidField } from '../../core/problem.js';

/** About a second of work. A thousand ordinary globs against a thousand holds use a fraction. */
const UNITS_PER_CALL = 60_000_000;
const UNITS_PER_STEP = 12;
const UNITS_PER_CHARACTER = 15;

/** Bounds the time that one call spends on patterns, much of it with its project locked. */
export class WorkBudget {
  constructor(private left = UNITS_PER_CALL) {}

  spend(units: number): void {
    this.left -= units;
    if (this.left >= 0) return;
    throw invalidField(
      'paths',
      'These paths are too intricate to compare with the holds in one call.',
      'Use fewer paths, or fewer wildcards and braces in each.',
    );
  }

  spendOnStep(): void {
    this.spend(UNITS_PER_STEP);
  }

  spendOnText(characters: number): void {
    this.spend(characters * UNITS_PER_CHARACTER);
  }
}
