import { entry, groupBy } from '../../core/collections.js';
import { conflictsOf, holdersIn, type FoundConflict } from '../conflicts/conflicts.rules.js';
import type { Pattern } from '../patterns/pattern.js';
import { WorkBudget } from '../patterns/work-budget.js';
import type { NearbyReservation } from '../reservations/nearby.queries.js';
import { findCycle } from './deadlock.rules.js';
import { claimOf, mustGiveWay, rivalsInLine, type WaitingClaim } from './next-in-line.rules.js';
import type { Waiter } from './waiters.queries.js';

/** The live reservations near some patterns. */
export interface Surroundings {
  patterns: Pattern[];
  live: NearbyReservation[];
}

/** A project's line at one moment. It reads more reservations only for a waiter that matters. */
export class Line {
  /** For others' patterns. Whoever asks must do without an answer if it runs out. */
  private readonly budget = new WorkBudget();
  readonly claims: WaitingClaim[];
  private readonly byAgent: Map<string, WaitingClaim[]>;
  private readonly knownPaths: Set<string>;
  private readonly conflicts = new Map<number, Promise<FoundConflict[]>>();

  constructor(
    waiters: Waiter[],
    private readonly known: Surroundings,
    private readonly readLive: (patterns: Pattern[]) => Promise<NearbyReservation[]>,
  ) {
    this.claims = waiters.map(claimOf);
    this.byAgent = groupBy(this.claims, ({ agent_name }) => agent_name);
    this.knownPaths = new Set(known.patterns.map(({ path }) => path));
  }

  conflictsOf(claim: WaitingClaim): Promise<FoundConflict[]> {
    return entry(this.conflicts, claim.id, async () => {
      const live = this.isKnown(claim) ? this.known.live : await this.readLive(claim.patterns);
      return conflictsOf(claim, live, this.budget);
    });
  }

  /** Whether a claim whose paths are free must let an older waiter have them. */
  async isBehind(claim: WaitingClaim): Promise<boolean> {
    const unknown: WaitingClaim[] = [];
    for (const rival of rivalsInLine(claim, this.claims, this.budget)) {
      if (!this.isKnown(rival)) unknown.push(rival);
      else if (mustGiveWay([rival], this.known.live, this.budget)) return true;
    }
    if (unknown.length === 0) return false;
    const live = await this.readLive(unknown.flatMap(({ patterns }) => patterns));
    return mustGiveWay(unknown, live, this.budget);
  }

  /** The waiters with whom this one, in line or about to join it, would wait for ever. */
  cycleThrough(own: WaitingClaim, conflicts: FoundConflict[]): Promise<WaitingClaim[] | undefined> {
    return findCycle(own, async (waiter) => {
      const holders = holdersIn(waiter === own ? conflicts : await this.conflictsOf(waiter));
      return holders.includes(own.agent_name)
        ? [own]
        : holders.flatMap((name) => this.byAgent.get(name) ?? []).sort((a, b) => a.id - b.id);
    });
  }

  private isKnown({ patterns }: WaitingClaim): boolean {
    return patterns.every(({ path }) => this.knownPaths.has(path));
  }
}
