import { Problem } from '../../protocol/problem.js';

/** About a second of work. A thousand ordinary globs against a thousand reservations use a fraction. */
const UNITS_PER_CALL = 60_000_000;
const UNITS_PER_STEP = 12;
const UNITS_PER_CHARACTER = 15;
const UNITS_PER_NAME = 60;

const TOO_MUCH_WORK = 'These paths are too many or too intricate to compare in one call.';

class BudgetSpent extends Problem {
  constructor() {
    super('invalid_request', TOO_MUCH_WORK, {
      hint: 'Use fewer paths, or fewer wildcards and braces in each.',
      errors: [{ field: 'paths', detail: TOO_MUCH_WORK }],
    });
  }
}

/** Bounds the time that one call spends on patterns, much of it with its project locked. */
export class WorkBudget {
  private holders?: WorkBudget;

  constructor(private left = UNITS_PER_CALL) {}

  /** For what others' intricate reservations cost. It ends too, so that no call can stall the service. */
  get ofHolders(): WorkBudget {
    return (this.holders ??= new WorkBudget(2 * UNITS_PER_CALL));
  }

  spend(units: number): void {
    this.left -= units;
    if (this.left < 0) throw new BudgetSpent();
  }

  spendOnStep(): void {
    this.spend(UNITS_PER_STEP);
  }

  spendOnText(characters: number): void {
    this.spend(characters * UNITS_PER_CHARACTER);
  }

  spendOnNames(count: number): void {
    this.spend(count * UNITS_PER_NAME);
  }
}

/** For work on others' patterns that a call can do without, and must not be refused for. */
export async function ifAffordable<T>(work: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof BudgetSpent) return undefined;
    throw error;
  }
}
