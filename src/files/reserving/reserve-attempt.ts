import { actAs } from '../../agents/roster.js';
import { addSeconds } from '../../common/time.js';
import { unreadCount } from '../../mail/sending.js';
import { Problem } from '../../protocol/problem.js';
import { paced } from '../../store/paced.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import {
  conflictProblem,
  conflictsByPath,
  type FoundConflict,
} from '../conflicts/conflicts.rules.js';
import { describeConflicts } from '../conflicts/describe-conflicts.js';
import type { CheckAnswer, ReserveAnswer } from '../files.answers.js';
import { StretchRecord, WaiterRecord, type WaiterRefusal } from '../files.entities.js';
import { ifAffordable } from '../patterns/work-budget.js';
import { logExpiry, reservationsNear } from '../reservations/reservations.js';
import { reservationsProjection } from '../reservations/reservations.projection.js';
import { countOpenReservations, listLivePaths } from '../reservations/reservations.queries.js';
import { breakCycle, deadlock } from '../waiting/deadlock.rules.js';
import { Line } from '../waiting/line.js';
import { GIVE_WAY_MS, untilFirstExpiry } from '../waiting/next-in-line.rules.js';
import { ownPlace, placesWithin } from '../waiting/queue.rules.js';
import {
  addWaiter,
  findPlace,
  LEASE_SECONDS,
  readLine,
  refuseWaiters,
  removeWaiter,
  type Waiter,
} from '../waiting/waiters.queries.js';
import { requireAffordable } from './intricacy.rules.js';
import { grant, reservationsIn, type ReserveRequest } from './reserving.rules.js';

/** Not granted yet: try again when woken, or after this long. */
export interface NotYet {
  retryInMs: number;
  /** Its place in line, if it took one. */
  waiterId?: number;
}

/** Granted, or queued. */
export const isAnswered = (outcome: ReserveAnswer | NotYet): outcome is ReserveAnswer =>
  'reservations' in outcome;

/**
 * One try at a reserve, with the project locked. Unless it is queued, only a waiter's own call grants
 * it anything, so one that hung up or whose instance died is left holding nothing.
 */
export class ReserveAttempt {
  constructor(
    private readonly tx: Transaction,
    private request: ReserveRequest,
    private readonly waiterId: number | undefined,
  ) {}

  async run(mayWait: boolean): Promise<ReserveAnswer | NotYet> {
    const { tx, waiterId } = this;
    this.request = { ...this.request, agent_name: await actAs(tx, this.request.agent_name) };
    const { agent_name, patterns, queue } = this.request;
    const [{ live, overdue }, globs, place, waiters, counts] = await together([
      reservationsNear(tx, patterns),
      patterns.some(({ intricacy }) => intricacy > 0)
        ? listLivePaths(tx.reading(reservationsProjection), tx.projectId, tx.now, 'globs')
        : [],
      waiterId === undefined
        ? undefined
        : findPlace(tx.reading(), { project_id: tx.projectId, id: waiterId }),
      readLine(tx.reading(), tx.projectId),
      this.readCounts(),
    ]);
    if (place) this.request.reason = place.reason ?? undefined;
    const refusal = place?.refusal;
    requireAffordable(agent_name, patterns, globs);
    const conflicts: FoundConflict[] = [];
    for await (const found of paced(tx.reading(), conflictsByPath(this.request, live)))
      conflicts.push(...found);
    if (refusal?.cause === 'session_ended' || (refusal && conflicts.length > 0))
      throw await this.refused(refusal, conflicts);
    if (conflicts.length > 0 && !mayWait && !queue)
      throw conflictProblem(await this.describe(conflicts));

    // If others' patterns are too costly to compare, turns go unchecked, but nobody is refused.
    const line = new Line(
      waiters,
      { patterns, live },
      async (others) => (await reservationsNear(tx, others)).live,
    );
    if (conflicts.length > 0) {
      const id = mayWait ? this.takePlace() : this.queueUp(waiters);
      await ifAffordable(() => this.breakDeadlock(line, id, conflicts));
      if (mayWait) return { waiterId: id, retryInMs: untilFirstExpiry(conflicts, tx.now) };
      const { conflicts: ahead } = await this.describe(conflicts);
      return { reservations: [], unread: counts[1], queued: true, conflicts: ahead };
    }
    if (await ifAffordable(() => line.isBehind({ ...this.request, id: waiterId ?? Infinity })))
      return { waiterId: mayWait ? this.takePlace() : waiterId, retryInMs: GIVE_WAY_MS };

    await logExpiry(tx, overdue);
    // The counts must leave out what is overdue, and take in its notice.
    const [liveCount, unread] = overdue.length > 0 ? await this.readCounts() : counts;
    const nextId = (): number => tx.nextId(StretchRecord);
    const events = grant(this.request, { nearby: live, liveCount, now: tx.now, nextId });
    tx.record(events);
    for (const id of [waiterId, ...placesWithin(this.request, waiters).map(({ id }) => id)])
      this.leave(id);
    return { reservations: reservationsIn(events), unread };
  }

  private readCounts(): Promise<[open: number, unread: number]> {
    const { tx } = this;
    return together([
      countOpenReservations(tx.reading(reservationsProjection), tx.projectId),
      unreadCount(tx, this.request.agent_name),
    ]);
  }

  private leave(id: number | undefined): void {
    if (id !== undefined) this.tx.effect(removeWaiter({ project_id: this.tx.projectId, id }));
  }

  private queueUp(waiters: Waiter[]): number {
    const earlier = ownPlace(this.request, waiters);
    if (earlier !== undefined) this.leave(this.waiterId);
    return this.takePlace(earlier, this.request.ttl_seconds);
  }

  private takePlace(id = this.waiterId, ttl_seconds: number | null = null): number {
    const { tx } = this;
    const { agent_name, exclusive, reason = null, patterns } = this.request;
    const waiter = {
      id: id ?? tx.nextId(WaiterRecord),
      agent_name,
      exclusive,
      reason,
      paths: patterns.map(({ path }) => path),
      files: patterns.filter(({ is_file }) => is_file).map(({ path }) => path),
      since: tx.now,
      ttl_seconds,
    };
    tx.effect(...addWaiter(tx.projectId, waiter, addSeconds(tx.now, ttl_seconds ?? LEASE_SECONDS)));
    return waiter.id;
  }

  /** Runs at every try, so a cycle that a later grant or handoff closes is broken too. */
  private async breakDeadlock(line: Line, id: number, conflicts: FoundConflict[]): Promise<void> {
    const cycle = await line.cycleThrough({ ...this.request, id }, conflicts);
    if (!cycle) return;
    const { victimId, agents } = breakCycle(cycle);
    const refusal: WaiterRefusal = { cause: 'deadlock', agents };
    if (victimId === id) throw await this.refused(refusal, conflicts);
    this.tx.effect(refuseWaiters(this.tx.projectId, { id: victimId }, refusal));
  }

  private describe(conflicts: FoundConflict[]): Promise<CheckAnswer> {
    return describeConflicts(this.tx.reading(reservationsProjection), this.tx.projectId, conflicts);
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
