import { agentsProjection } from '../../agents/agents.projection.js';
import { actAs } from '../../agents/roster.js';
import { Problem } from '../../core/problem.js';
import { addSeconds, millisecondsBetween } from '../../core/time.js';
import { unreadCount } from '../../mail/sending.js';
import type { Transaction } from '../../store/transaction.js';
import { describeConflicts } from '../conflicts/describe-conflicts.js';
import {
  conflictsOf,
  conflictProblem,
  holdersIn,
  type FoundConflict,
} from '../conflicts/conflicts.rules.js';
import { breakCycle, deadlock, findCycle } from '../waiting/deadlock.rules.js';
import type { CheckAnswer, ReserveAnswer } from '../files.answers.js';
import { reservationsNear, logExpiry } from '../reservations/reservations.js';
import { reservationsProjection } from '../reservations/reservations.projection.js';
import type { NearbyReservation } from '../reservations/nearby.queries.js';
import { countOpenReservations, listLivePaths } from '../reservations/reservations.queries.js';
import { StretchRecord, WaiterRecord, type WaiterRefusal } from '../files.entities.js';
import { claimOf, mustGiveWay, rivalsInLine } from '../waiting/next-in-line.rules.js';
import { requireAffordable } from './intricacy.rules.js';
import { ifAffordable, WorkBudget } from '../patterns/work-budget.js';
import { grant, reservationsIn, type ReserveRequest } from './reserving.rules.js';
import {
  addWaiter,
  findRefusal,
  LEASE_SECONDS,
  listWaiters,
  refuseWaiters,
  removeWaiter,
  type Waiter,
} from '../waiting/waiters.queries.js';

/** An older waiter's instance usually claims its paths within milliseconds. */
const GIVE_WAY_MS = 100;

/** Not granted yet: try again when woken, or after this long. */
export interface NotYet {
  retryInMs: number;
  /** Its place in line, if it took one. */
  waiterId?: number;
}

/**
 * One try at a reserve, with the project locked. Only a waiter's own call grants it anything, so
 * one that hung up or whose instance died is left holding nothing.
 */
export class ReserveAttempt {
  /** For the patterns of those in line. If it runs out, turns go unchecked, but nobody is refused. */
  private readonly lineBudget = new WorkBudget();

  constructor(
    private readonly tx: Transaction,
    private request: ReserveRequest,
    private readonly waiterId: number | undefined,
  ) {}

  async run(mayWait: boolean): Promise<ReserveAnswer | NotYet> {
    const { tx, waiterId } = this;
    this.request = { ...this.request, agent_name: await actAs(tx, this.request.agent_name) };
    const { agent_name, patterns } = this.request;
    const [{ live, lapsed }, globs, refusal] = await Promise.all([
      reservationsNear(tx, patterns),
      patterns.some(({ intricacy }) => intricacy > 0)
        ? listLivePaths(tx.reading(reservationsProjection), tx.projectId, tx.now, 'globs')
        : [],
      waiterId === undefined
        ? undefined
        : findRefusal(tx.reading(), { project_id: tx.projectId, id: waiterId }),
    ]);
    requireAffordable(agent_name, patterns, globs);
    const conflicts = conflictsOf(this.request, live);
    if (refusal?.cause === 'session_ended' || (refusal && conflicts.length > 0))
      throw await this.refused(refusal, conflicts);
    if (conflicts.length === 0) return this.grantInTurn(live, lapsed, mayWait);
    if (!mayWait) throw conflictProblem(await this.describe(conflicts));

    const waiter = this.takePlace();
    await ifAffordable(() => this.breakDeadlock(waiter, conflicts));
    const soonest = Math.min(
      ...conflicts.map(({ reservation }) => millisecondsBetween(tx.now, reservation.expires_at)),
    );
    return { waiterId: waiter.id, retryInMs: soonest };
  }

  private async grantInTurn(
    nearby: NearbyReservation[],
    lapsed: NearbyReservation[],
    mayWait: boolean,
  ): Promise<ReserveAnswer | NotYet> {
    const { tx, request, waiterId } = this;
    // Logged first, so that the counts leave out what has lapsed and take in its notice.
    await logExpiry(tx, lapsed);
    const [older, liveCount, unread] = await Promise.all([
      listWaiters(tx.reading(), tx.projectId, { before: waiterId }),
      countOpenReservations(tx.reading(reservationsProjection), tx.projectId),
      unreadCount(tx, request.agent_name),
    ]);
    if (await ifAffordable(() => this.isBehind(older)))
      return { waiterId: mayWait ? this.takePlace().id : waiterId, retryInMs: GIVE_WAY_MS };
    const nextId = (): number => tx.nextId(StretchRecord);
    const events = grant(request, { nearby, liveCount, now: tx.now, nextId });
    tx.record(events);
    if (waiterId !== undefined) tx.effect(removeWaiter({ project_id: tx.projectId, id: waiterId }));
    return { reservations: reservationsIn(events), unread };
  }

  private async isBehind(older: Waiter[]): Promise<boolean> {
    const rivals = rivalsInLine(this.request, older, this.lineBudget);
    if (rivals.length === 0) return false;
    const { live } = await reservationsNear(
      this.tx,
      rivals.flatMap(({ patterns }) => patterns),
    );
    return mustGiveWay(rivals, live, this.lineBudget);
  }

  private takePlace(): Waiter {
    const { tx } = this;
    const { agent_name, exclusive, reason = null, patterns } = this.request;
    const waiter = {
      id: this.waiterId ?? tx.nextId(WaiterRecord),
      agent_name,
      exclusive,
      reason,
      paths: patterns.map(({ path }) => path),
      since: tx.now,
    };
    tx.effect(...addWaiter(tx.projectId, waiter, addSeconds(tx.now, LEASE_SECONDS)));
    return waiter;
  }

  /** Runs at every try, so a cycle that a later grant or handoff closes is found too. */
  private async breakDeadlock(own: Waiter, ownConflicts: FoundConflict[]): Promise<void> {
    const { tx } = this;
    const cycle = await findCycle(own, async (waiter) => {
      const agents = holdersIn(waiter === own ? ownConflicts : await this.conflictsOf(waiter));
      return agents.includes(own.agent_name)
        ? [own]
        : listWaiters(tx.reading(), tx.projectId, { agents });
    });
    if (!cycle) return;
    const { victimId, agents } = breakCycle(cycle);
    const refusal: WaiterRefusal = { cause: 'deadlock', agents };
    if (victimId === own.id) throw await this.refused(refusal, ownConflicts);
    tx.effect(refuseWaiters(tx.projectId, { id: victimId }, refusal));
  }

  private async conflictsOf(waiter: Waiter): Promise<FoundConflict[]> {
    const claim = claimOf(waiter);
    return conflictsOf(
      claim,
      (await reservationsNear(this.tx, claim.patterns)).live,
      this.lineBudget,
    );
  }

  private describe(conflicts: FoundConflict[]): Promise<CheckAnswer> {
    return describeConflicts(this.tx.reading(agentsProjection), this.tx.projectId, conflicts);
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
