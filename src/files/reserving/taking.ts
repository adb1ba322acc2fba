import { addSeconds } from '../../common/time.js';
import { Problem } from '../../protocol/problem.js';
import { paced } from '../../store/paced.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import { NotYet } from '../../store/waits.js';
import { conflictsByPath, type FoundConflict } from '../conflicts/conflicts.rules.js';
import { describeConflicts } from '../conflicts/describe-conflicts.js';
import type { CheckAnswer, Reservation, Sharer } from '../files.answers.js';
import { StretchRecord, WaiterRecord, type WaiterRefusal } from '../files.entities.js';
import type { Pattern } from '../patterns/pattern.js';
import { ifAffordable } from '../patterns/work-budget.js';
import { logExpiry } from '../reservations/reservations.js';
import { reservationsProjection } from '../reservations/reservations.projection.js';
import { countOpenReservations, listLivePaths } from '../reservations/reservations.queries.js';
import { breakCycle, deadlock } from '../waiting/deadlock.rules.js';
import { ownPlace, placesWithin } from '../waiting/queue.rules.js';
import { readSurroundings, type Surroundings } from '../waiting/surroundings.js';
import {
  addWaiter,
  findPlace,
  LEASE_SECONDS,
  pruneWaiters,
  refuseWaiters,
  removeWaiter,
} from '../waiting/waiters.queries.js';
import { NEWCOMER, retryDelay } from '../waiting/who-gets-paths.rules.js';
import { requireAffordable } from './intricacy.rules.js';
import { listOthers, othersAmong } from './others.rules.js';
import { grant, reservationsIn, type ReserveRequest } from './reserving.rules.js';

/** A write that has no answer yet. `waiterId` is its place in line, if it has one, and `wanted` what it stands there for. */
export class InLine extends NotYet {
  constructor(
    retryInMs?: number,
    readonly waiterId?: number,
    readonly wanted?: ReserveRequest,
  ) {
    super(retryInMs);
  }
}

export const isAnswered = <T>(outcome: T): outcome is Exclude<T, NotYet> =>
  !(outcome instanceof NotYet);

/**
 * How a reserve or a claim takes paths, or stands in line for them, with the project locked. Unless it is
 * queued, only a waiter's own call grants it anything, so one that hung up or whose instance died holds nothing.
 */
export class Taking {
  private constructor(
    private readonly tx: Transaction,
    private readonly waiterId: number | undefined,
    readonly around: Surroundings,
    readonly place: Awaited<ReturnType<typeof findPlace>>,
    private readonly globs: Pick<Reservation, 'agent_name' | 'path'>[],
    private readonly openCount: number,
  ) {}

  /** For any request within these patterns. It takes one round trip. */
  static async of(
    tx: Transaction,
    patterns: Pattern[],
    waiterId: number | undefined,
  ): Promise<Taking> {
    const [db, project_id] = [tx.reading(reservationsProjection), tx.projectId];
    const facts = await together([
      readSurroundings(db, project_id, patterns, tx.now),
      waiterId === undefined ? undefined : findPlace(db, { project_id, id: waiterId }),
      patterns.some(({ intricacy }) => intricacy > 0)
        ? listLivePaths(db, project_id, tx.now, 'globs')
        : [],
      countOpenReservations(db, project_id),
    ]);
    return new Taking(tx, waiterId, ...facts);
  }

  requireAffordable({ agent_name, patterns }: ReserveRequest): void {
    requireAffordable(agent_name, patterns, this.globs);
  }

  async conflictsOf(request: ReserveRequest): Promise<FoundConflict[]> {
    const conflicts: FoundConflict[] = [];
    for await (const found of paced(this.tx.reading(), conflictsByPath(request, this.around.live)))
      conflicts.push(...found);
    return conflicts;
  }

  isTurnOf(request: ReserveRequest, conflicts: FoundConflict[]): Promise<boolean> {
    return this.around.line.isTurnOf({ ...request, id: this.waiterId ?? NEWCOMER }, conflicts);
  }

  /** Grants a request whose turn it is. */
  async take(request: ReserveRequest): Promise<Reservation[]> {
    const [{ tx }, { live, overdue, waiters }] = [this, this.around];
    await logExpiry(tx, overdue);
    const [liveCount, nextId] = [
      this.openCount - overdue.length,
      (): number => tx.nextId(StretchRecord),
    ];
    const events = grant(request, { nearby: live, liveCount, now: tx.now, nextId });
    tx.record(events);
    for (const id of [this.waiterId, ...placesWithin(request, waiters).map(({ id }) => id)])
      leaveLine(tx, id);
    return reservationsIn(events);
  }

  /** Those who share the paths of a request that is granted. */
  async othersIn(request: ReserveRequest): Promise<{ others?: Sharer[] }> {
    if (request.exclusive) return {};
    const overlaps = await ifAffordable(() => this.conflictsOf({ ...request, exclusive: true }));
    return listOthers(othersAmong(overlaps ?? []));
  }

  /** For a call that stays open. A claim that turns to another task goes to the back. */
  async wait(request: ReserveRequest, conflicts: FoundConflict[]): Promise<InLine> {
    const { task_id = null, has_choice = null } = request;
    const { tx, place, waiterId } = this;
    const hasTurned = place && place.task_id !== task_id;
    if (hasTurned || (place && place.has_choice !== has_choice)) leaveLine(tx, waiterId);
    const id = await this.takePlace(request, conflicts, hasTurned ? undefined : waiterId, null);
    return new InLine(retryDelay(conflicts, tx.now), id, request);
  }

  /** For a call that does not. Gives the agents ahead of it. */
  async queue(request: ReserveRequest, conflicts: FoundConflict[]): Promise<string[]> {
    const earlier = ownPlace(request, this.around.waiters);
    if (earlier !== undefined) leaveLine(this.tx, this.waiterId);
    const id = await this.takePlace(
      request,
      conflicts,
      earlier ?? this.waiterId,
      request.ttl_seconds,
    );
    return this.around.line.ahead({ ...request, id });
  }

  /** Throws if another command has taken this waiter out of the line. */
  async requireNotRefused(conflicts: FoundConflict[]): Promise<void> {
    const refusal = this.place?.refusal;
    if (refusal?.cause === 'session_ended' || (refusal && conflicts.length > 0))
      throw await this.refused(refusal, conflicts);
  }

  describe(conflicts: FoundConflict[]): Promise<CheckAnswer> {
    return describeConflicts(this.tx.reading(reservationsProjection), this.tx.projectId, conflicts);
  }

  /** It looks for a cycle at every try, so one that a later grant or handoff closes is broken too. */
  private async takePlace(
    request: ReserveRequest,
    conflicts: FoundConflict[],
    given: number | undefined,
    ttl_seconds: number | null,
  ): Promise<number> {
    const { tx } = this;
    const {
      agent_name,
      exclusive,
      reason = null,
      task_id = null,
      has_choice = null,
      patterns,
    } = request;
    const id = given ?? tx.nextId(WaiterRecord);
    const cycle = await this.around.line.cycleThrough({ ...request, id }, conflicts);
    if (cycle) {
      const { victimId, agents } = breakCycle(cycle);
      if (victimId === id) throw await this.refused({ cause: 'deadlock', agents }, conflicts);
      tx.effect(refuseWaiters(tx.projectId, { id: victimId }, { cause: 'deadlock', agents }));
    }
    const paths = patterns.map(({ path }) => path);
    const files = patterns.filter(({ is_file }) => is_file).map(({ path }) => path);
    const waiter = {
      id,
      agent_name,
      exclusive,
      reason,
      paths,
      files,
      since: tx.now,
      ttl_seconds,
      task_id,
      has_choice,
    };
    if (given === undefined) tx.effect(pruneWaiters(tx.projectId));
    tx.effect(...addWaiter(tx.projectId, waiter, addSeconds(tx.now, ttl_seconds ?? LEASE_SECONDS)));
    return id;
  }

  private async refused(refusal: WaiterRefusal, found: FoundConflict[]): Promise<Problem> {
    const conflicts = await this.describe(found);
    if (refusal.cause === 'deadlock') return deadlock(refusal.agents, conflicts);
    return new Problem(
      'reservation_conflict',
      'Your session ended while you were waiting. Nothing was reserved.',
      { hint: 'Start the session again, then reserve.', ...conflicts },
    );
  }
}

export function leaveLine(tx: Transaction, id: number | undefined): void {
  if (id !== undefined) tx.effect(removeWaiter({ project_id: tx.projectId, id }));
}
