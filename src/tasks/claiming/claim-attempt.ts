import { withWarnings } from '../../core/shapes.js';
import type { FoundConflict } from '../../files/conflicts/conflicts.rules.js';
import type { NearbyReservation } from '../../files/reservations/nearby.queries.js';
import { selectOwnReservations } from '../../files/reservations/reservations.js';
import { reservationsProjection } from '../../files/reservations/reservations.projection.js';
import { obstacleOf } from '../../files/reservations/reservations.queries.js';
import type { ReserveRequest } from '../../files/reserving/reserving.rules.js';
import { InLine, leaveLine, Taking } from '../../files/reserving/taking.js';
import type { WriteTry } from '../../files/waiting/waiting-writes.js';
import { GIVE_WAY_MS } from '../../files/waiting/who-gets-paths.rules.js';
import { paced } from '../../store/paced.js';
import type { Queryable } from '../../store/sql.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import { taskWithPast } from '../outcomes/outcomes.queries.js';
import type { ClaimAnswer } from '../tasks.answers.js';
import type { TaskRecord } from '../tasks.entities.js';
import { tasksProjection } from '../tasks.projection.js';
import { unknownTask } from '../tasks.queries.js';
import {
  isLost,
  patternsOf,
  shown,
  stateInWords,
  stuckWarning,
  taskUnavailable,
} from '../tasks.rules.js';
import { findLinks, findStuck } from '../waiting/chains.queries.js';
import { findWaits } from '../waiting/waits-for.js';
import type { Waiting } from '../waiting/waits-for.rules.js';
import {
  type ClaimableTask,
  type Claimer,
  hasSameRank,
  isCrowded,
  readinessOf,
} from '../who-gets-a-task.rules.js';
import {
  candidatePages,
  findAwaitable,
  findNearest,
  findUncrowded,
  noteObstacles,
  type Search,
  searchFor,
} from './candidates.queries.js';
import {
  claiming,
  lostPaths,
  notReady,
  requireClaimable,
  reserveFor,
  whyBlocked,
  whyHeld,
} from './claiming.rules.js';

/** No event tells that another claim has left the line, so that this one can take its place. */
export const RIVAL_LOOK_MS = 1000;

/** One try at a claim, with the project locked. A task and its paths are taken together, or neither is. */
export class ClaimAttempt {
  private readonly db: Queryable;
  private readonly search: Search;

  constructor(
    private readonly tx: Transaction,
    private readonly agent: Claimer,
    private readonly which: WriteTry,
    awaitedId: number | undefined,
  ) {
    this.db = tx.reading(tasksProjection, reservationsProjection);
    this.search = searchFor(
      agent,
      which.waiterId ? { id: which.waiterId, task_id: awaitedId } : undefined,
    );
  }

  async next(): Promise<ClaimAnswer | InLine> {
    const { tx, db, search, which } = this;
    const pages = candidatePages(db, tx.projectId, search);
    // What may be needed later is read alongside, which spares a round trip.
    const [first, uncrowded, nearest] = await together([
      pages.next(),
      findUncrowded(db, tx.projectId, search),
      which.mayWait ? [] : findNearest(db, tx.projectId, search),
    ]);
    const passed: Pick<TaskRecord, 'id' | 'obstacle'>[] = [];
    let isContested = false;
    let live: NearbyReservation[] | undefined;
    for (let page = first; !page.done; page = await pages.next()) {
      const { candidates, isFirst } = page.value;
      const all = [...candidates, ...uncrowded];
      const [, taking] = await together([
        tx.findAll(isFirst ? all.map(({ id }) => taskWithPast(id)) : []),
        this.takingOf([...all, ...nearest]),
      ]);
      ({ live } = taking.around);
      for await (const candidate of paced(db, candidates)) {
        const { isReady, conflicts } = await readinessOf(candidate, search, taking.around);
        if (conflicts?.[0])
          passed.push({
            id: candidate.id,
            obstacle: obstacleOf(conflicts[0].reservation, candidate.exclusive),
          });
        isContested ||= conflicts?.length === 0;
        if (!isReady) continue;
        tx.effect(...noteObstacles(tx.projectId, search, candidate.place, passed));
        return this.take(await this.leastCrowded(candidate, uncrowded, taking), taking);
      }
    }
    tx.effect(...noteObstacles(tx.projectId, search, Number.MAX_SAFE_INTEGER, passed));
    if (which.mayWait) {
      const { retryInMs, waiterId, wanted } = await this.waitForNext();
      return new InLine(isContested ? GIVE_WAY_MS : retryInMs, waiterId, wanted);
    }
    leaveLine(tx, which.waiterId);
    return { task: null, reservations: [], ...(await this.explain(nearest, live)) };
  }

  /** Its claimer gets it again, as after a compaction. `refused` hears what was in the way, if the claim fails for that. */
  async named(
    id: number,
    refused: (conflicts: FoundConflict[], exclusive: boolean) => void,
  ): Promise<ClaimAnswer | InLine> {
    const { tx, db, agent, which } = this;
    const found = await tx.find(taskWithPast(id));
    if (!found) throw unknownTask('task_id', id);
    const { task, past } = found;
    if (task.state === 'claimed' && task.agent_name === agent.name) {
      const { reservations, not_held } = await selectOwnReservations(
        tx,
        agent.name,
        patternsOf(task),
      );
      leaveLine(tx, which.waiterId);
      return withWarnings({ task: shown(task), reservations, ...past }, lostPaths(not_held));
    }
    requireClaimable(task, agent);
    if (task.is_blocked) {
      const [links, stuck] = await together([
        findLinks(db, tx.projectId, [id]),
        findStuck(db, tx.projectId, [id]),
      ]);
      if (stuck && isLost(stuck))
        throw taskUnavailable(id, `comes after task ${stuck.id}, which ${stateInWords(stuck)}.`);
      if (stuck) throw taskUnavailable(id, `is not ready. ${stuckWarning(stuck).detail}`);
      if (!which.mayWait)
        throw notReady(id, whyBlocked(links.filter(({ awaited_by }) => awaited_by === id)));
      return this.waitOutOfLine();
    }
    const taking = await this.takingOf([task]);
    const { isReady, conflicts } = await readinessOf(task, this.search, taking.around);
    if (isReady) return this.take(id, taking);
    if (which.mayWait) return this.waitFor(reserveFor(task, agent.name), taking, conflicts);
    refused(conflicts ?? [], task.exclusive);
    throw notReady(id, whyHeld(conflicts));
  }

  private takingOf(candidates: ClaimableTask[]): Promise<Taking> {
    return Taking.of(this.tx, candidates.flatMap(patternsOf), this.which.waiterId);
  }

  /** The id of the task to take in place of the first that is ready. */
  private async leastCrowded(
    first: ClaimableTask,
    others: ClaimableTask[],
    { around }: Taking,
  ): Promise<number> {
    const { search } = this;
    if (!(await isCrowded(first, search, around))) return first.id;
    for (const other of others.filter((each) => hasSameRank(each, first))) {
      const { isReady } = await readinessOf(other, search, around);
      if (isReady && !(await isCrowded(other, search, around))) return other.id;
    }
    return first.id;
  }

  private async explain(
    tasks: Waiting[],
    live?: NearbyReservation[],
  ): Promise<Pick<ClaimAnswer, 'nearest'>> {
    const standings = await findWaits(this.db, this.tx.projectId, tasks, {
      claimer: this.agent,
      live,
    });
    const nearest = tasks.map(({ id, subject }) => ({
      task_id: id,
      subject,
      ...standings.get(id)!,
    }));
    return nearest.length > 0 ? { nearest } : {};
  }

  private async take(id: number, taking: Taking): Promise<ClaimAnswer> {
    const [{ tx }, agent_name] = [this, this.agent.name];
    const { task, past } = (await tx.find(taskWithPast(id)))!;
    const request = reserveFor(task, agent_name);
    taking.requireAffordable(request);
    tx.record([claiming(id, agent_name)]);
    return {
      task: shown({
        ...task,
        state: 'claimed',
        agent_name,
        attempts: task.attempts + 1,
        updated_at: tx.now,
      }),
      reservations: await taking.take(request),
      ...(await taking.othersIn(request)),
      ...past,
    };
  }

  private async waitForNext(): Promise<InLine> {
    const { tx, search } = this;
    const { next, has_choice, has_rival } = await findAwaitable(this.db, tx.projectId, search);
    if (!next) return this.waitOutOfLine(has_rival ? RIVAL_LOOK_MS : undefined);
    const taking = await this.takingOf([next]);
    const { conflicts } = await readinessOf(next, search, taking.around);
    return this.waitFor({ ...reserveFor(next, this.agent.name), has_choice }, taking, conflicts);
  }

  private async waitFor(
    request: ReserveRequest,
    taking: Taking,
    conflicts: FoundConflict[] | undefined,
  ): Promise<InLine> {
    if (!conflicts) return this.waitOutOfLine();
    if (taking.place?.task_id === request.task_id) await taking.requireNotRefused(conflicts);
    return taking.wait(request, conflicts);
  }

  private waitOutOfLine(retryInMs?: number): InLine {
    leaveLine(this.tx, this.which.waiterId);
    return new InLine(retryInMs);
  }
}
