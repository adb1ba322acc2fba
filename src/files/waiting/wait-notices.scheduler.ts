import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { Log } from '../../core/log.js';
import { recordNotice } from '../../mail/sending.js';
import { Chore } from '../../store/chore.js';
import { Database } from '../../store/database.js';
import { readClock } from '../../store/project-head.js';
import type { Queryable } from '../../store/sql.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import { Writer } from '../../store/writer.js';
import { reservationsProjection } from '../reservations/reservations.projection.js';
import { readBlockedWaiters } from './blockers.js';
import { QueueScheduler } from './queue.scheduler.js';
import { addToldWaits, listToldWaits } from './wait-notices.queries.js';
import { untoldWaits, waitNotices, type Wait } from './wait-notices.rules.js';
import { WaiterLeases } from './waiter-leases.js';

async function findUntoldWaits(db: Queryable, projectId: number): Promise<Wait[]> {
  const facts = await together([
    readBlockedWaiters(db, projectId),
    listToldWaits(db, projectId),
    readClock(db),
  ]);
  return untoldWaits(...facts);
}

/** Looks again under the project's lock, so that of all instances only one tells. */
async function tellHolders(tx: Transaction): Promise<void> {
  const waits = await findUntoldWaits(tx.reading(reservationsProjection), tx.projectId);
  for (const notice of waitNotices(waits)) recordNotice(tx, notice);
  tx.effect(...addToldWaits(tx.projectId, waits));
}

/** Tells a holder that someone waits. Not the reserve itself, as the holder may change while it waits. */
@Injectable()
export class WaitNoticesScheduler {
  private readonly chore: Chore;

  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
    private readonly leases: WaiterLeases,
    private readonly queues: QueueScheduler,
    log: Log,
  ) {
    this.chore = new Chore('Telling holders of waiters', log);
  }

  @Interval(500)
  sweep(): void {
    for (const projectId of new Set([...this.leases.projectIds, ...this.queues.projectIds])) {
      void this.chore.run(projectId, async () => {
        if ((await findUntoldWaits(this.database, projectId)).length > 0)
          await this.writer.submit(projectId, { run: tellHolders });
      });
    }
  }
}
