import { withWarnings } from '../../core/shapes.js';
import { conflictsOf, type FoundConflict } from '../../files/conflicts/conflicts.rules.js';
import { StretchRecord } from '../../files/files.entities.js';
import { ifAffordable } from '../../files/patterns/work-budget.js';
import { logExpiry, selectOwnReservations } from '../../files/reservations/reservations.js';
import { reservationsProjection } from '../../files/reservations/reservations.projection.js';
import {
  countOpenReservations,
  listLivePaths,
} from '../../files/reservations/reservations.queries.js';
import { requireAffordable } from '../../files/reserving/intricacy.rules.js';
import { grant, reservationsIn } from '../../files/reserving/reserving.rules.js';
import { paced } from '../../store/paced.js';
import type { Queryable } from '../../store/sql.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import type { ClaimAnswer } from '../tasks.answers.js';
import { tasksProjection } from '../tasks.projection.js';
import { requireStates, taskNumbered, unknownTask } from '../tasks.queries.js';
import { audiencesOf, EVERY_AGENT, patternsOf, shown, type Claimer } from '../tasks.rules.js';
import { candidatePages, type Candidate, type Search } from './candidates.queries.js';
import { claiming, lostPaths, requireClaimable, reserveFor, whyBlocked } from './claiming.rules.js';
import { Obstacles } from './obstacles.js';

/** Why no task was claimed, if one was named. */
export interface NotReady {
  why?: string;
  conflicts?: FoundConflict[];
}

export const isAnswered = (outcome: ClaimAnswer | NotReady): outcome is ClaimAnswer =>
  'task' in outcome;

export const searchFor = (claimer: Claimer): Search => ({
  audiences: [EVERY_AGENT, ...audiencesOf(claimer)],
  claimer,
});

/** One try at a claim, with the project locked. A task and its paths are taken together, or neither is. */
export class ClaimAttempt {
  private readonly db: Queryable;

  constructor(
    private readonly tx: Transaction,
    private readonly agent: Claimer,
  ) {
    this.db = tx.reading(tasksProjection, reservationsProjection);
  }

  async next(): Promise<ClaimAnswer | NotReady> {
    const { tx, db } = this;
    for await (const { candidates, isFirst } of candidatePages(
      db,
      tx.projectId,
      searchFor(this.agent),
    )) {
      // Reading the likely ones whole, alongside, spares a round trip.
      const likely = isFirst ? candidates.map(({ id }) => taskNumbered(id)) : [];
      const [, outcome] = await together([tx.findAll(likely), this.firstOf(candidates)]);
      if (isAnswered(outcome)) return outcome;
    }
    return {};
  }

  /** Its claimer gets it again, as after a compaction. */
  async named(id: number): Promise<ClaimAnswer | NotReady> {
    const { tx, agent } = this;
    const task = await tx.find(taskNumbered(id));
    if (!task) throw unknownTask('task_id', id);
    if (task.state === 'claimed' && task.agent_name === agent.name) {
      const { reservations, not_held } = await selectOwnReservations(
        tx,
        agent.name,
        patternsOf(task),
      );
      return withWarnings({ task: shown(task), reservations }, lostPaths(not_held));
    }
    requireClaimable(task, agent);
    if (!task.is_blocked) return this.firstOf([task], { isNamed: true });
    return {
      why: whyBlocked(id, await requireStates(this.db, tx.projectId, task.after, 'task_id')),
    };
  }

  private async firstOf(
    candidates: Candidate[],
    { isNamed = false } = {},
  ): Promise<ClaimAnswer | NotReady> {
    const { tx, db } = this;
    const agent_name = this.agent.name;
    const isIntricate = candidates.flatMap(patternsOf).some(({ intricacy }) => intricacy > 0);
    const [obstacles, open, globs] = await together([
      Obstacles.of(db, tx.projectId, candidates, tx.now),
      countOpenReservations(db, tx.projectId),
      isIntricate ? listLivePaths(db, tx.projectId, tx.now, 'globs') : [],
    ]);
    let why: string | undefined;
    for await (const candidate of paced(db, candidates)) {
      why = await obstacles.inTheWay(candidate, agent_name);
      if (why) continue;
      const task = (await tx.find(taskNumbered(candidate.id)))!;
      const request = reserveFor(task, agent_name);
      requireAffordable(agent_name, request.patterns, globs);
      await logExpiry(tx, obstacles.overdue);
      const events = grant(request, {
        nearby: obstacles.live,
        liveCount: open - obstacles.overdue.length,
        now: tx.now,
        nextId: () => tx.nextId(StretchRecord),
      });
      tx.record([claiming(task.id, agent_name), ...events]);
      return {
        task: { ...shown(task), state: 'claimed', agent_name, updated_at: tx.now },
        reservations: reservationsIn(events),
      };
    }
    if (!isNamed) return {};
    const wanted = { agent_name, exclusive: true, patterns: candidates.flatMap(patternsOf) };
    return { why, conflicts: await ifAffordable(() => conflictsOf(wanted, obstacles.live)) };
  }
}
