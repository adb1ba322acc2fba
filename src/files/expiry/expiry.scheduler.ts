import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { Hearing } from '../../agents/hearing.js';
import { sinceGapBegan } from '../../agents/hearing.rules.js';
import { Log } from '../../core/log.js';
import { Chore } from '../../store/chore.js';
import { Database } from '../../store/database.js';
import { Writer } from '../../store/writer.js';
import { logSomeExpiries } from '../reservations/reservations.js';
import { findProjectsWithOverdue } from '../reservations/reservations.queries.js';
import { KeepingScheduler } from './keeping.scheduler.js';

/** Logs expiries and sends their notices. The reservations have ended already, with or without it. */
@Injectable()
export class ExpiryScheduler {
  private readonly chore: Chore;

  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
    private readonly hearing: Hearing,
    private readonly keeping: KeepingScheduler,
    log: Log,
  ) {
    this.chore = new Chore('Expiring reservations', log);
  }

  @Interval('expiry', 1000)
  sweep(): Promise<void> {
    return this.chore.run('all', async () => {
      const projectIds = await findProjectsWithOverdue(this.database);
      const heard = this.hearing.note();
      if (!heard) return;
      const pausedMs = sinceGapBegan(heard);
      for (const projectId of projectIds)
        void this.chore.run(projectId, () => this.expireAll(projectId, pausedMs));
    });
  }

  private async expireAll(projectId: number, pausedMs: number): Promise<void> {
    // A working agent gets back what ran out while the service was paused, unless another has taken it.
    if (pausedMs > 0) await this.keeping.keepAll(projectId, pausedMs);
    // Looks again under the project's lock, so that of all instances only one logs each expiry.
    while (await this.writer.submit(projectId, { run: logSomeExpiries }));
  }
}
