import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { Log } from '../../core/log.js';
import { Chore } from '../../store/chore.js';
import { Database } from '../../store/database.js';
import { Writer } from '../../store/writer.js';
import { logSomeExpiries } from '../reservations/reservations.js';
import { findProjectsWithLapsed } from '../reservations/reservations.queries.js';

/** Logs expiries and sends their notices. The reservations have ended already, with or without it. */
@Injectable()
export class ExpiryScheduler {
  private readonly chore: Chore;

  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
    log: Log,
  ) {
    this.chore = new Chore('Expiring reservations', log);
  }

  @Interval('expiry', 1000)
  sweep(): Promise<void> {
    return this.chore.run('all', async () => {
      for (const projectId of await findProjectsWithLapsed(this.database))
        void this.chore.run(projectId, () => this.expireAll(projectId));
    });
  }

  private async expireAll(projectId: number): Promise<void> {
    // Looks again under the project's lock, so that of all instances only one logs each expiry.
    while (await this.writer.submit(projectId, { run: logSomeExpiries }));
  }
}
