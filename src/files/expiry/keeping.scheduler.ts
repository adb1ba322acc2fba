import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { addSeconds } from '../../common/time.js';
import { Log } from '../../core/log.js';
import { Chore } from '../../store/chore.js';
import { Database } from '../../store/database.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import { Writer } from '../../store/writer.js';
import { RESERVATIONS_AT_ONCE } from '../reservations/reservations.js';
import { reservationsProjection } from '../reservations/reservations.projection.js';
import { readBlockedWaiters } from '../waiting/blockers.js';
import { findEndingReservations, findProjectsWithEnding } from './keeping.queries.js';
import { keep } from './keeping.rules.js';

/** Renews a page of them. Gives the id after which more may be left. */
async function keepSome(
  tx: Transaction,
  afterId: number,
  pausedMs: number,
): Promise<number | undefined> {
  const db = tx.reading(reservationsProjection);
  const [now, since] = [tx.now, addSeconds(tx.now, -pausedMs / 1000)];
  const [ending, line] = await together([
    findEndingReservations(db, tx.projectId, { now, since, afterId, limit: RESERVATIONS_AT_ONCE }),
    readBlockedWaiters(db, tx.projectId, pausedMs > 0 ? 'open' : 'live'),
  ]);
  const awaited = new Set(line.flatMap(({ blockers }) => blockers.map(({ id }) => id)));
  tx.record(keep(ending, awaited, tx.now));
  return ending[RESERVATIONS_AT_ONCE - 1]?.id;
}

/** Keeps reservations from running out under an agent that is working. */
@Injectable()
export class KeepingScheduler {
  private readonly chore: Chore;

  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
    log: Log,
  ) {
    this.chore = new Chore('Keeping reservations', log);
  }

  @Interval('keeping', 1000)
  sweep(): Promise<void> {
    return this.chore.run('all', async () => {
      for (const projectId of await findProjectsWithEnding(this.database))
        void this.chore.run(projectId, () => this.keepAll(projectId));
    });
  }

  /** With `pausedMs`, also those that ran out in that time, in which nothing could renew them. */
  async keepAll(projectId: number, pausedMs = 0): Promise<void> {
    for (let after: number | undefined = 0; after !== undefined;)
      after = await this.writer.submit(projectId, { run: (tx) => keepSome(tx, after!, pausedMs) });
  }
}
