import type { Instant } from '../common/time.js';
import type { Transaction } from './transaction.js';

/** Something that the service does in a project without being called. */
export interface Reaction {
  /** Reads without the project's lock. `now` is the database's clock. */
  look(projectId: number, now: Instant): Promise<NextSteps>;
}

export interface NextSteps {
  /** Runs with the lock, and again while it gives true. It must read anew, as another instance may have been quicker. */
  act?: (tx: Transaction) => Promise<boolean | void>;
  /** The reactor runs `act` only after `look` has kept returning one for this long. */
  patienceMs?: number;
  /** When time alone may call for it. */
  deadlines?: (Instant | null | undefined)[];
}

export type ReactionClass = new (...dependencies: never[]) => Reaction;
