import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { agentsProjection } from '../agents/agents.projection.js';
import { findSilentAgents } from '../agents/agents.queries.js';
import { Presence } from '../agents/presence.js';
import { groupBy } from '../core/collections.js';
import { Log } from '../core/log.js';
import { together } from '../core/together.js';
import { release } from '../files/releasing/releasing.rules.js';
import { RESERVATIONS_AT_ONCE } from '../files/reservations/reservations.js';
import { reservationsProjection } from '../files/reservations/reservations.projection.js';
import { listReservationsOf } from '../files/reservations/reservations.queries.js';
import { refuseWaiters } from '../files/waiting/waiters.queries.js';
import { recordNotice } from '../mail/sending.js';
import { DatabaseStatus } from '../store/database-status.js';
import { Database } from '../store/database.js';
import type { Transaction } from '../store/transaction.js';
import { Writer } from '../store/writer.js';
import { LooseEnds } from './loose-ends.js';
import { timeOutNotice } from './sessions.rules.js';

/** After a start or an outage, agents get this long to be heard: the silence was ours. */
const GRACE_MS = 5000;

/**
 * Ends those of the suspects that are still silent. Returns those that are left for another
 * transaction, because this one has ended as many reservations as it should.
 */
async function endSilentSessions(tx: Transaction, suspects: string[]): Promise<string[]> {
  const [silent, looseEnds, rows] = await together([
    findSilentAgents(tx.reading(agentsProjection), tx.projectId),
    LooseEnds.of(tx, suspects),
    listReservationsOf(tx.reading(reservationsProjection), tx.projectId, {
      agentNames: suspects,
      now: tx.now,
      limit: RESERVATIONS_AT_ONCE + 1,
    }),
  ]);
  const timeOuts = new Map(silent.map((agent) => [agent.name, agent.idle_timeout_seconds!]));
  const held = groupBy(rows.slice(0, RESERVATIONS_AT_ONCE), ({ agent_name }) => agent_name);
  const firstLeft = rows[RESERVATIONS_AT_ONCE]?.agent_name;
  const left = new Set(firstLeft ? suspects.slice(suspects.indexOf(firstLeft)) : []);

  const ending = suspects.filter((name) => timeOuts.has(name));
  for (const name of ending) {
    const reservations = held.get(name) ?? [];
    tx.record(release(reservations, null, 'session_ended'));
    const tasks = left.has(name) ? [] : looseEnds.end(name, 'idle_timeout');
    const paths = reservations.map(({ path }) => path);
    if (paths.length + tasks.length > 0)
      recordNotice(tx, timeOutNotice(name, timeOuts.get(name)!, paths, tasks));
  }
  tx.effect(refuseWaiters(tx.projectId, { agents: ending }, { cause: 'session_ended' }));
  return ending.filter((name) => left.has(name));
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
      const [, silent] = await together([this.presence.flush(), findSilentAgents(this.database)]);
      const byProject = [...groupBy(silent, ({ project_id }) => project_id)];
      await together(
        byProject.map(async ([projectId, agents]) => {
          for (let left = agents.map(({ name }) => name); left.length > 0;)
            left = await this.writer.submit(projectId, {
              run: (tx) => endSilentSessions(tx, left),
            });
        }),
      );
    });
    this.sweeping = false;
  }
}
