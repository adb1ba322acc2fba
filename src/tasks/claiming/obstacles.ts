import type { Instant } from '../../common/time.js';
import { conflictsOf, describeOverlap } from '../../files/conflicts/conflicts.rules.js';
import { isLive } from '../../files/expiry/expiry.rules.js';
import type { Pattern } from '../../files/patterns/pattern.js';
import { ifAffordable } from '../../files/patterns/work-budget.js';
import {
  findNearbyReservations,
  type NearbyReservation,
} from '../../files/reservations/nearby.queries.js';
import { Line } from '../../files/waiting/line.js';
import { readLine } from '../../files/waiting/waiters.queries.js';
import { paced } from '../../store/paced.js';
import type { Queryable } from '../../store/sql.js';
import { together } from '../../store/together.js';
import { patternsOf } from '../tasks.rules.js';
import { candidatePages, type Candidate, type Search } from './candidates.queries.js';

/** What may keep an agent from the paths of some tasks, read once for all of them. */
export class Obstacles {
  private constructor(
    readonly live: NearbyReservation[],
    readonly overdue: NearbyReservation[],
    private readonly line: Line,
  ) {}

  static async of(
    db: Queryable,
    projectId: number,
    tasks: Candidate[],
    now: Instant,
  ): Promise<Obstacles> {
    const patterns = tasks.flatMap(patternsOf);
    const openNear = (wanted: Pattern[]): Promise<NearbyReservation[]> =>
      findNearbyReservations(db, projectId, wanted);
    const liveOf = (open: NearbyReservation[]): NearbyReservation[] =>
      open.filter((each) => isLive(each, now));
    const [open, waiters] =
      patterns.length > 0
        ? await together([openNear(patterns), readLine(db, projectId)])
        : [[], []];
    const live = liveOf(open);
    return new Obstacles(
      live,
      open.filter((each) => !isLive(each, now)),
      new Line(waiters, { patterns, live }, async (others) => liveOf(await openNear(others))),
    );
  }

  /** Why the agent cannot have the task's paths now; nothing if it can. */
  async inTheWay(task: Candidate, agent_name: string): Promise<string | undefined> {
    const claim = { id: Infinity, agent_name, exclusive: true, patterns: patternsOf(task) };
    const conflicts = await ifAffordable(() => conflictsOf(claim, this.live));
    if (!conflicts) return 'Its paths are too intricate to compare with what is held.';
    if (conflicts[0]) return describeOverlap(conflicts[0]);
    const isBehind = await ifAffordable(() => this.line.isBehind(claim));
    return isBehind ? 'An agent that waited for its paths is getting them.' : undefined;
  }
}

/** The first tasks that are ready, in the order in which they would be claimed. */
export async function findReady(
  db: Queryable,
  projectId: number,
  search: Search,
  most: number,
): Promise<Candidate[]> {
  const ready: Candidate[] = [];
  for await (const { candidates, now } of candidatePages(db, projectId, search)) {
    const obstacles = await Obstacles.of(db, projectId, candidates, now);
    for await (const task of paced(db, candidates)) {
      if (await obstacles.inTheWay(task, search.claimer?.name ?? task.to ?? '')) continue;
      if (ready.push(task) === most) return ready;
    }
  }
  return ready;
}
