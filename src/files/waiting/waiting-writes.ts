import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { Log } from '../../core/log.js';
import { type Problem, revocationOf, unavailable } from '../../protocol/problem.js';
import type { ProjectCall } from '../../store/call.js';
import { ChangeFeed } from '../../store/change-feed.js';
import type { CommandOptions } from '../../store/command.js';
import { Database } from '../../store/database.js';
import { Reactor } from '../../store/reactor.js';
import type { Interest } from '../../store/subscription.js';
import type { Transaction } from '../../store/transaction.js';
import { NotYet, type Try, Waits } from '../../store/waits.js';
import { Writer } from '../../store/writer.js';
import { InLine, isAnswered } from '../reserving/taking.js';
import { removeWaiter, renewLeases, type WaiterKey } from './waiters.queries.js';

/** Longer than a dead waiter's lease, so giving way to one ends by itself. */
const LONGEST_GIVE_WAY_MS = 8000;

export interface WriteTry {
  isFirst: boolean;
  mayWait: boolean;
  /** Its place in line, if it has one. One that answers has left it, or is queued there. */
  waiterId?: number;
}

/** A write that may have to wait for its turn. */
export interface WaitingWrite<T> extends Pick<CommandOptions<T>, 'needs' | 'bytes'> {
  seconds: number;
  interest: Interest;
  attempt(tx: Transaction, which: WriteTry): Promise<T | InLine>;
  /** How long it may sleep on; at 0 it tries. It looks without the lock, so that of many waiters only those with a chance take that. */
  delayOf(place: WaiterKey | undefined): Promise<number>;
  /** For a call that has hung up. */
  cancellation(): Problem;
}

const nameOf = ({ project_id, id }: WaiterKey): string => `${project_id} ${id}`;

/** The reserves and claims that wait on this instance. It keeps their places in the shared line alive. */
@Injectable()
export class WaitingWrites {
  private readonly leases = new Map<string, { key: WaiterKey; wake: () => void }>();
  private isRenewing = false;

  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
    private readonly waits: Waits,
    private readonly feed: ChangeFeed,
    private readonly reactor: Reactor,
    private readonly log: Log,
  ) {}

  async write<T>(call: ProjectCall, write: WaitingWrite<T>): Promise<T> {
    const { seconds, needs, bytes } = write;
    const givesUpAt = performance.now() + seconds * 1000 + LONGEST_GIVE_WAY_MS;
    let place: WaiterKey | undefined;
    const requireCaller = (): void => {
      if (call.signal.aborted) throw revocationOf(call.signal) ?? write.cancellation();
    };
    const attempt = async ({ isFirst, isLast, wake }: Try): Promise<T | NotYet> => {
      if (!isFirst) requireCaller();
      if (seconds > 0 && this.feed.closing)
        throw unavailable('This instance is stopping. Nothing was done.');
      if (performance.now() > givesUpAt)
        throw unavailable('Agents that waited longer are being served.');
      const delay = isFirst || isLast ? 0 : await write.delayOf(place);
      if (delay > 0) return new NotYet(delay);
      let decided: unknown;
      const run = async (tx: Transaction): Promise<T | InLine> => {
        if (!isFirst) requireCaller();
        return (decided = await write.attempt(tx, {
          isFirst,
          mayWait: !isLast,
          waiterId: place?.id,
        }));
      };
      const outcome = await this.writer.write(call, run, { needs, bytes, isFinal: isAnswered });
      // The writer returned a stored answer without running the attempt, so this call is still in line until the
      // `finally` below.
      if (outcome !== decided) return outcome;
      if (place) this.leases.delete(nameOf(place));
      const id = outcome instanceof InLine ? outcome.waiterId : undefined;
      place = id === undefined ? undefined : { project_id: call.project.id, id };
      if (place) this.leases.set(nameOf(place), { key: place, wake });
      return outcome;
    };
    try {
      return await this.waits.until(call, seconds, write.interest, attempt);
    } finally {
      if (place) await this.leave(place);
    }
  }

  /** Also wakes those that another command has refused. */
  @Interval(1000)
  async renew(): Promise<void> {
    if (this.leases.size === 0 || this.isRenewing) return;
    this.isRenewing = true;
    await this.log.background('Renewing the leases of waiters', async () => {
      const keys = [...this.leases.values()].map(({ key }) => key);
      for (const row of await renewLeases(this.database.apart, keys))
        if (row.refused) this.leases.get(nameOf(row))?.wake();
    });
    this.isRenewing = false;
  }

  /** If the row cannot be removed now, its lease runs out. */
  private async leave(key: WaiterKey): Promise<void> {
    this.leases.delete(nameOf(key));
    await this.log.background('Leaving the line', () =>
      this.database.apart.rows(removeWaiter(key)),
    );
    this.reactor.wake(key.project_id);
  }
}
