import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { entry } from '../../common/collections.js';
import { isUnavailable } from '../../protocol/problem.js';
import { OUTAGE_RETRY_MS } from '../../store/change-feed.js';
import { Database } from '../../store/database.js';
import { readClock } from '../../store/project-head.js';
import { together } from '../../store/together.js';
import type { Pattern } from '../patterns/pattern.js';
import { ifAffordable } from '../patterns/work-budget.js';
import { findNearbyReservations, type NearbyReservation } from '../reservations/nearby.queries.js';
import { Line } from './line.js';
import { GIVE_WAY_MS, untilFirstExpiry } from './next-in-line.rules.js';
import { readLine, type WaiterKey } from './waiters.queries.js';

/** One look at a project's line, for all who asked before it began. */
interface Review {
  askers: Map<number, Pattern[]>;
  delays: Promise<Map<number, number>>;
}

/**
 * Tells this instance's waiters whose turn it is, so that of a long line only they take the
 * project's lock. It reads without the lock: the reserve itself has the last word.
 */
@Injectable()
export class LineReviews {
  private readonly gathering = new Map<number, Review>();
  private readonly running = new Map<number, Promise<unknown>>();

  constructor(private readonly database: Database) {}

  /** How many milliseconds the waiter may sleep, unless something changes. At 0 it should try. */
  async delayOf({ project_id, id }: WaiterKey, patterns: Pattern[]): Promise<number> {
    const { askers, delays } = entry(this.gathering, project_id, () => this.gather(project_id));
    askers.set(id, patterns);
    try {
      // One that is no longer in line has been refused, which its try will tell it.
      return (await delays).get(id) ?? 0;
    } catch (error) {
      if (isUnavailable(error)) return OUTAGE_RETRY_MS;
      throw error;
    }
  }

  private gather(projectId: number): Review {
    const askers: Review['askers'] = new Map();
    const delays = Promise.allSettled([nextTurn(), this.running.get(projectId)]).then(() => {
      this.gathering.delete(projectId);
      const review = this.review(projectId, askers).finally(() => this.running.delete(projectId));
      this.running.set(projectId, review);
      return review;
    });
    return { askers, delays };
  }

  private async review(projectId: number, askers: Review['askers']): Review['delays'] {
    const readLive = (patterns: Pattern[]): Promise<NearbyReservation[]> =>
      findNearbyReservations(this.database, projectId, patterns, 'live');
    const patterns = [
      ...new Map([...askers.values()].flat().map((each) => [each.path, each])).values(),
    ];
    const [waiters, live, now] = await together([
      readLine(this.database, projectId),
      readLive(patterns),
      readClock(this.database),
    ]);
    const line = new Line(waiters, { patterns, live }, readLive);
    const delays = new Map<number, number>();
    for (const request of line.requests.filter(({ id }) => askers.has(id))) {
      const delay = await ifAffordable(async () => {
        const conflicts = await line.conflictsOf(request);
        if (conflicts.length === 0) return (await line.isBehind(request)) ? GIVE_WAY_MS : 0;
        return (await line.cycleThrough(request, conflicts)) ? 0 : untilFirstExpiry(conflicts, now);
      });
      delays.set(request.id, delay ?? 0);
    }
    return delays;
  }
}
