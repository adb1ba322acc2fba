// Who gets paths that come free. Reserves and claims stand in one line, and the oldest whose paths are all
// free goes first, ahead of any newcomer. Until all of a waiter's paths are free at once, it holds up nobody.
import { entry, groupBy, unique } from '../../common/collections.js';
import { millisecondsBetween, type Instant } from '../../common/time.js';
import type { NewEvent } from '../../core/events.js';
import {
  conflictsOf,
  holdersIn,
  requestsConflict,
  type FoundConflict,
  type PathRequest,
} from '../conflicts/conflicts.rules.js';
import type { ReservationEvent } from '../files.events.js';
import { mayOverlap } from '../patterns/overlap.js';
import { patternOf, storedPattern, type Pattern } from '../patterns/pattern.js';
import { ifAffordable, WorkBudget } from '../patterns/work-budget.js';
import type { NearbyReservation } from '../reservations/nearby.queries.js';
import { findCycle } from './deadlock.rules.js';
import type { Waiter } from './waiters.queries.js';

/** An older waiter's instance usually takes its paths within milliseconds. */
export const GIVE_WAY_MS = 100;

/** What an agent wants, and its place in line: the lowest id is the oldest. */
export interface WaitingRequest extends PathRequest {
  id: number;
  agent_name: string;
  has_choice?: boolean | null;
}

/** The place of one that is not in line. */
export const NEWCOMER = Infinity;

export const requestOf = ({
  id,
  agent_name,
  exclusive,
  has_choice,
  paths,
  files,
}: Waiter): WaitingRequest => ({
  id,
  agent_name,
  exclusive,
  has_choice,
  patterns: paths.map((path) => storedPattern(path, files?.includes(path))),
});

/** Whether an event can matter to one that waits for these. Any that is not of a reservation can. */
export function mayMatter(event: NewEvent, patterns: Pattern[]): boolean {
  if (!event.type.startsWith('reservation.')) return true;
  const held = patternOf((event as ReservationEvent).data.reservation);
  return patterns.some((pattern) => mayOverlap(pattern, held));
}

/** When to try again. No event need announce an expiry in time, nor that an older waiter has hung up. */
export function retryDelay(conflicts: FoundConflict[], now: Instant): number {
  if (conflicts.length === 0) return GIVE_WAY_MS;
  const ends = conflicts.map(({ reservation }) => millisecondsBetween(now, reservation.expires_at));
  return Math.max(1, Math.min(...ends));
}

/** A project's line at one moment. It reads more reservations only for a waiter that matters. */
export class Line {
  /** For others' patterns. Whoever asks must do without an answer if it runs out. */
  private readonly budget = new WorkBudget();
  readonly requests: WaitingRequest[];
  private readonly byAgent: Map<string, WaitingRequest[]>;
  private readonly knownPaths: Set<string>;
  private readonly conflicts = new Map<number, Promise<FoundConflict[]>>();

  /** `known` has the live reservations near some patterns. */
  constructor(
    waiters: Waiter[],
    private readonly known: { patterns: Pattern[]; live: NearbyReservation[] },
    private readonly readLive: (patterns: Pattern[]) => Promise<NearbyReservation[]>,
  ) {
    this.requests = waiters.map(requestOf);
    this.byAgent = groupBy(this.requests, ({ agent_name }) => agent_name);
    this.knownPaths = new Set(known.patterns.map(({ path }) => path));
  }

  /** Whether a request with these conflicts gets its paths now. If others' patterns are too costly to compare, turns go unchecked. */
  async isTurnOf(request: WaitingRequest, conflicts: FoundConflict[]): Promise<boolean> {
    return conflicts.length === 0 && !(await ifAffordable(() => this.isBehind(request)));
  }

  /** The agents before it in line that want any of its paths, the first first. */
  async ahead(request: WaitingRequest): Promise<string[]> {
    const rivals = await ifAffordable(() => [...this.rivalsOf(request)]);
    return unique((rivals ?? []).map(({ agent_name }) => agent_name));
  }

  conflictsOf(request: WaitingRequest): Promise<FoundConflict[]> {
    return entry(this.conflicts, request.id, async () => {
      const live = this.isKnown(request) ? this.known.live : await this.readLive(request.patterns);
      return conflictsOf(request, live, this.budget);
    });
  }

  /** The waiters with whom this one, in line or about to join it, would wait for ever. */
  cycleThrough(
    own: WaitingRequest,
    conflicts: FoundConflict[],
  ): Promise<WaitingRequest[] | undefined> {
    const waitsFor = async (waiter: WaitingRequest): Promise<WaitingRequest[]> => {
      if (waiter.has_choice) return [];
      const holders = holdersIn(waiter === own ? conflicts : await this.conflictsOf(waiter));
      return holders.includes(own.agent_name)
        ? [own]
        : holders.flatMap((name) => this.byAgent.get(name) ?? []).sort((a, b) => a.id - b.id);
    };
    return ifAffordable(() => findCycle(own, waitsFor));
  }

  private async isBehind(request: WaitingRequest): Promise<boolean> {
    const isFree = (rival: WaitingRequest, live: NearbyReservation[]): boolean =>
      conflictsOf(rival, live, this.budget).length === 0;
    const unknown: WaitingRequest[] = [];
    for (const rival of this.rivalsOf(request)) {
      if (!this.isKnown(rival)) unknown.push(rival);
      else if (isFree(rival, this.known.live)) return true;
    }
    if (unknown.length === 0) return false;
    const live = await this.readLive(unknown.flatMap(({ patterns }) => patterns));
    return unknown.some((rival) => isFree(rival, live));
  }

  /** The older waiters in whose way this request would stand, oldest first. */
  private *rivalsOf(request: WaitingRequest): Generator<WaitingRequest> {
    for (const other of this.requests) {
      if (other.id >= request.id) return;
      if (requestsConflict(request, other, this.budget)) yield other;
    }
  }

  private isKnown({ patterns }: WaitingRequest): boolean {
    return patterns.every(({ path }) => this.knownPaths.has(path));
  }
}
