import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { unique } from '../../common/collections.js';
import { Log } from '../../core/log.js';
import { Chore } from '../../store/chore.js';
import { Database } from '../../store/database.js';
import { pruneWaiters, removeWaiter, renewLeases, type WaiterKey } from './waiters.queries.js';

const nameOf = ({ project_id, id }: WaiterKey): string => `${project_id} ${id}`;

/** The waiting reserves of this instance. It keeps their places in the shared line alive. */
@Injectable()
export class WaiterLeases {
  private readonly local = new Map<string, { key: WaiterKey; wake: () => void }>();
  private readonly chore: Chore;

  constructor(
    private readonly database: Database,
    private readonly log: Log,
  ) {
    this.chore = new Chore('Renewing the leases of waiters', log);
  }

  get projectIds(): number[] {
    return unique([...this.local.values()].map(({ key }) => key.project_id));
  }

  /** `wake` is called if another command refuses this waiter. */
  add(key: WaiterKey, wake: () => void): void {
    this.local.set(nameOf(key), { key, wake });
  }

  /** For a waiter whose row is gone already. */
  forget(key: WaiterKey): void {
    this.local.delete(nameOf(key));
  }

  /** If the row cannot be removed now, its lease runs out. */
  async remove(key: WaiterKey): Promise<void> {
    if (!this.local.delete(nameOf(key))) return;
    await this.log.background('Leaving the line', () =>
      this.database.apart.rows(removeWaiter(key)),
    );
  }

  @Interval(1000)
  async renew(): Promise<void> {
    if (this.local.size === 0) return;
    await this.chore.run('all', async () => {
      const rows = await renewLeases(
        this.database.apart,
        [...this.local.values()].map(({ key }) => key),
      );
      for (const row of rows) if (row.refused) this.local.get(nameOf(row))?.wake();
    });
  }

  @Interval(60_000)
  prune(): Promise<void> {
    return this.log.background('Pruning waiters', () => pruneWaiters(this.database.apart));
  }
}
