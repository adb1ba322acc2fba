import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { Log } from '../core/log.js';
import { Database } from '../store/database.js';
import { pruneWaiters, removeWaiter, vouchFor, type WaiterKey } from './waiters.queries.js';

const nameOf = ({ project_id, id }: WaiterKey): string => `${project_id} ${id}`;

/** The waiting reserves of this instance. It keeps their places in the shared line alive. */
@Injectable()
export class WaitingRoom {
  private readonly seated = new Map<string, { key: WaiterKey; wake: () => void }>();
  private vouching = false;

  constructor(
    private readonly database: Database,
    private readonly log: Log,
  ) {}

  /** `wake` is called if another command refuses this waiter. */
  seat(key: WaiterKey, wake: () => void): void {
    this.seated.set(nameOf(key), { key, wake });
  }

  /** If the row cannot be removed now, its lease runs out. */
  leave(key: WaiterKey): Promise<void> {
    this.seated.delete(nameOf(key));
    return this.log.background('Leaving the line', () => this.database.rows(removeWaiter(key)));
  }

  @Interval(1000)
  async vouch(): Promise<void> {
    if (this.seated.size === 0 || this.vouching) return;
    this.vouching = true;
    await this.log.background('Vouching for waiters', async () => {
      const rows = await vouchFor(
        this.database,
        [...this.seated.values()].map(({ key }) => key),
      );
      for (const row of rows) if (row.refused) this.seated.get(nameOf(row))?.wake();
    });
    this.vouching = false;
  }

  @Interval(60_000)
  prune(): Promise<void> {
    return this.log.background('Pruning waiters', () => pruneWaiters(this.database));
  }
}
