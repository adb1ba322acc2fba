import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { agentsProjection } from '../agents/agents.projection.js';
import { findSilentAgents } from '../agents/agents.queries.js';
import { Presence } from '../agents/presence.js';
import { groupBy } from '../core/collections.js';
import { Log } from '../core/log.js';
import { together } from '../core/together.js';
import { Chore } from '../store/chore.js';
import { DatabaseStatus } from '../store/database-status.js';
import { Database } from '../store/database.js';
import type { Transaction } from '../store/transaction.js';
import { Writer } from '../store/writer.js';
import { endSessions } from './end-sessions.js';
import { timeOutSubject } from './sessions.rules.js';

/** After a start or an outage, agents get this long to be heard: the silence was ours. */
const GRACE_MS = 5000;

/** Ends those of the suspects that are still silent. Returns those that are left for another transaction. */
function endSilentSessions(tx: Transaction, suspects: string[]): Promise<string[]> {
  const subjects = findSilentAgents(tx.reading(agentsProjection), tx.projectId).then(
    (silent) =>
      new Map(silent.map((agent) => [agent.name, timeOutSubject(agent.idle_timeout_seconds!)])),
  );
  return endSessions(tx, suspects, 'idle_timeout', subjects);
}

@Injectable()
export class IdleTimeoutScheduler {
  private readonly chore: Chore;

  constructor(
    private readonly database: Database,
    private readonly status: DatabaseStatus,
    private readonly writer: Writer,
    private readonly presence: Presence,
    log: Log,
  ) {
    this.chore = new Chore('Ending silent sessions', log);
  }

  @Interval(1000)
  async sweep(): Promise<void> {
    if (performance.now() - this.status.workingSince < GRACE_MS) return;
    await this.chore.run('all', async () => {
      const [, silent] = await together([this.presence.flush(), findSilentAgents(this.database)]);
      for (const [projectId, agents] of groupBy(silent, ({ project_id }) => project_id))
        void this.chore.run(projectId, () =>
          this.endAll(
            projectId,
            agents.map(({ name }) => name),
          ),
        );
    });
  }

  private async endAll(projectId: number, suspects: string[]): Promise<void> {
    for (let left = suspects; left.length > 0;)
      left = await this.writer.submit(projectId, { run: (tx) => endSilentSessions(tx, left) });
  }
}
