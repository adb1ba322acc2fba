import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { agentsProjection } from '../agents/agents.projection.js';
import { findSilentAgents } from '../agents/agents.queries.js';
import { Presence } from '../agents/presence.js';
import { unique } from '../core/collections.js';
import { Log } from '../core/log.js';
import { endReservationsOf, RESERVATIONS_AT_ONCE } from '../files/reservations/reservations.js';
import { recordNotice } from '../mail/sending.js';
import { DatabaseStatus } from '../store/database-status.js';
import { Database } from '../store/database.js';
import type { Transaction } from '../store/transaction.js';
import { Writer } from '../store/writer.js';
import { sessionEnd, timeOutNotice } from './sessions.rules.js';

/** After a start or an outage, agents get this long to be heard: the silence was ours. */
const GRACE_MS = 5000;

/** Returns whether it stopped early, at an agent with more reservations than one transaction should end. */
async function endSilentSessions(tx: Transaction): Promise<boolean> {
  const silent = await findSilentAgents(tx.reading(agentsProjection), tx.projectId);
  let released = 0;
  for (const { name, idle_timeout_seconds } of silent) {
    const { reservations, has_more } = await endReservationsOf(tx, name, null);
    if (!has_more) tx.record([sessionEnd(name, 'idle_timeout')]);
    const paths = reservations.map(({ path }) => path);
    if (paths.length > 0) recordNotice(tx, timeOutNotice(name, idle_timeout_seconds!, paths));
    if ((released += paths.length) >= RESERVATIONS_AT_ONCE) return true;
  }
  return false;
}

@Injectable()
export class IdleTimeoutScheduler {
  private sweeping = false;

  constructor(
    private readonly database: Database,
    private readonly status: DatabaseStatus,
    private readonly writer: Writer,
    private readonly presence: Presence,
    private readonly log: Log,
  ) {}

  @Interval(1000)
  async sweep(): Promise<void> {
    if (this.sweeping || performance.now() - this.status.workingSince < GRACE_MS) return;
    this.sweeping = true;
    await this.log.background('Ending silent sessions', async () => {
      await this.presence.flush();
      const projectIds = unique(
        (await findSilentAgents(this.database)).map(({ project_id }) => project_id),
      );
      await Promise.all(
        projectIds.map(async (projectId) => {
          while (await this.writer.submit(projectId, { run: endSilentSessions }));
        }),
      );
    });
    this.sweeping = false;
  }
}
