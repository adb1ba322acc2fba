import { entry, groupBy } from '../../common/collections.js';
import { conflictsOf, holdersIn, type FoundConflict } from '../conflicts/conflicts.rules.js';
import type { Pattern } from '../patterns/pattern.js';
import { WorkBudget } from '../patterns/work-budget.js';
import type { NearbyReservation } from '../reservations/nearby.queries.js';
import { findCycle } from './deadlock.rules.js';
import { requestOf, mustGiveWay, rivalsInLine, type WaitingRequest } from './next-in-line.rules.js';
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
  readonly requests: WaitingRequest[];
  private readonly byAgent: Map<string, WaitingRequest[]>;
  private readonly knownPaths: Set<string>;
  private readonly conflicts = new Map<number, Promise<FoundConflict[]>>();

  constructor(
    waiters: Waiter[],
    private readonly known: Surroundings,
    private readonly readLive: (patterns: Pattern[]) => Promise<NearbyReservation[]>,
  ) {
    this.requests = waiters.map(requestOf);
    this.byAgent = groupBy(this.requests, ({ agent_name }) => agent_name);
    this.knownPaths = new Set(known.patterns.map(({ path }) => path));
  }

  conflictsOf(request: WaitingRequest): Promise<FoundConflict[]> {
    return entry(this.conflicts, request.id, async () => {
      const live = this.isKnown(request) ? this.known.live : await this.readLive(request.patterns);
      return conflictsOf(request, live, this.budget);
    });
  }

  /** Whether a request whose paths are free must let an older waiter have them. */
  async isBehind(request: WaitingRequest): Promise<boolean> {
    const unknown: WaitingRequest[] = [];
    for (const rival of rivalsInLine(request, this.requests, this.budget)) {
      if (!this.isKnown(rival)) unknown.push(rival);
      else if (mustGiveWay([rival], this.known.live, this.budget)) return true;
    }
    if (unknown.length === 0) return false;
    const live = await this.readLive(unknown.flatMap(({ patterns }) => patterns));
    return mustGiveWay(unknown, live, this.budget);
  }

  /** The waiters with whom this one, in line or about to join it, would wait for ever. */
  cycleThrough(
    own: WaitingRequest,
    conflicts: FoundConflict[],
  ): Promise<WaitingRequest[] | undefined> {
    return findCycle(own, async (waiter) => {
      const holders = holdersIn(waiter === own ? conflicts : await this.conflictsOf(waiter));
      return holders.includes(own.agent_name)
        ? [own]
        : holders.flatMap((name) => this.byAgent.get(name) ?? []).sort((a, b) => a.id - b.id);
    });
  }

  private isKnown({ patterns }: WaitingRequest): boolean {
    return patterns.every(({ path }) => this.knownPaths.has(path));
  }
}
