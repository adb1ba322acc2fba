import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { Log } from '../../core/log.js';
import { Database } from '../../store/database.js';
import { Writer } from '../../store/writer.js';
import { logSomeExpiries } from '../reservations/reservations.js';
import { findProjectsWithLapsed } from '../reservations/reservations.queries.js';

/** Logs expiries and sends their notices. The reservations have ended already, with or without it. */
@Injectable()
export class ExpiryScheduler {
  private readonly busy = new Set<number>();

  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
    private readonly log: Log,
  ) {}

  @Interval('expiry', 1000)
  sweep(): Promise<void> {
    return this.log.background('Expiring reservations', async () => {
      const due = (await findProjectsWithLapsed(this.database)).filter(
        (projectId) => !this.busy.has(projectId),
      );
      await Promise.all(due.map((projectId) => this.expireAll(projectId)));
    });
  }

  private async expireAll(projectId: number): Promise<void> {
    this.busy.add(projectId);
    try {
      // Looks again under the project's lock, so that of all instances only one logs each expiry.
      while (await this.writer.submit(projectId, { run: logSomeExpiries }));
    } finally {
      this.busy.delete(projectId);
    }
  }
}
