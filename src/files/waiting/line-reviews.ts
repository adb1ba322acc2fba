import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { entry } from '../../common/collections.js';
import { Database } from '../../store/database.js';
import { readClock } from '../../store/project-head.js';
import type { Pattern } from '../patterns/pattern.js';
import { ifAffordable } from '../patterns/work-budget.js';
import { readSurroundings } from './surroundings.js';
import type { WaiterKey } from './waiters.queries.js';
import { retryDelay } from './who-gets-paths.rules.js';

/** One look at a project's line, for all who asked before it began. */
interface Review {
  askers: Map<number, Pattern[]>;
  delays: Promise<Map<number, number>>;
}

/**
 * Tells this instance's waiters whose turn it is, so that of a long line only they take the
 * project's lock. It reads without the lock: the try itself has the last word.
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
    // One that is no longer in line has been refused, which its try will tell it.
    return (await delays).get(id) ?? 0;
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
    const patterns = [
      ...new Map([...askers.values()].flat().map((each) => [each.path, each])).values(),
    ];
    const { line, now } = await readSurroundings(
      this.database,
      projectId,
      patterns,
      readClock(this.database),
    );
    const delays = new Map<number, number>();
    for (const request of line.requests.filter(({ id }) => askers.has(id))) {
      const delay = await ifAffordable(async () => {
        const conflicts = await line.conflictsOf(request);
        const isDecided =
          (await line.isTurnOf(request, conflicts)) ||
          (await line.cycleThrough(request, conflicts));
        return isDecided ? 0 : retryDelay(conflicts, now);
      });
      delays.set(request.id, delay ?? 0);
    }
    return delays;
  }
}
