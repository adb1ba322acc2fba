import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { agentsProjection } from '../agents/agents.projection.js';
import { findSilentAgents, type SilentAgent } from '../agents/agents.queries.js';
import { Hearing } from '../agents/hearing.js';
import { heardSilence } from '../agents/hearing.rules.js';
import { Presence } from '../agents/presence.js';
import { groupBy } from '../common/collections.js';
import { Log } from '../core/log.js';
import { Chore } from '../store/chore.js';
import { DatabaseStatus } from '../store/database-status.js';
import { Database } from '../store/database.js';
import { together } from '../store/together.js';
import type { Transaction } from '../store/transaction.js';
import { Writer } from '../store/writer.js';
import { endSessions } from './end-sessions.js';
import { timeOutSubject } from './sessions.rules.js';

/** After a start or an outage, other instances get this long to save what they have heard. */
const GRACE_MS = 5000;
/** A new instance knows nothing of earlier pauses, so it first runs for an agent's whole time-out, or this long. */
const SETTLING_MS = 3_600_000;

/** Ends those of the suspects that have not called since. Returns those that are left for another transaction. */
async function endSilentSessions(tx: Transaction, suspects: SilentAgent[]): Promise<SilentAgent[]> {
  const lastCalls = new Map(suspects.map(({ name, last_active_at }) => [name, last_active_at]));
  const subjects = findSilentAgents(tx.reading(agentsProjection), tx.projectId).then(
    (silent) =>
      new Map(
        silent
          .filter(({ name, last_active_at }) => lastCalls.get(name) === last_active_at)
          .map((agent) => [agent.name, timeOutSubject(agent.idle_timeout_seconds!)]),
      ),
  );
  const left = new Set(await endSessions(tx, [...lastCalls.keys()], 'idle_timeout', subjects));
  return suspects.filter(({ name }) => left.has(name));
}

/** Ends the sessions of silent agents. Time in which this instance could not have heard them is no silence. */
@Injectable()
export class IdleTimeoutScheduler {
  private readonly startedAt = performance.now();
  private readonly chore: Chore;

  constructor(
    private readonly database: Database,
    private readonly status: DatabaseStatus,
    private readonly writer: Writer,
    private readonly presence: Presence,
    private readonly hearing: Hearing,
    log: Log,
  ) {
    this.chore = new Chore('Ending silent sessions', log);
  }

  @Interval(1000)
  async sweep(): Promise<void> {
    await this.chore.run('all', async () => {
      const [, silent] = await together([this.presence.flush(), findSilentAgents(this.database)]);
      const heard = this.hearing.note();
      if (!heard || performance.now() - this.status.workingSince < GRACE_MS) return;
      const runningMs = performance.now() - this.startedAt;
      const suspects = silent.filter(({ silent_ms, idle_timeout_seconds }) => {
        const timeoutMs = idle_timeout_seconds! * 1000;
        return (
          heardSilence(heard, silent_ms) > timeoutMs && runningMs > Math.min(timeoutMs, SETTLING_MS)
        );
      });
      for (const [projectId, agents] of groupBy(suspects, ({ project_id }) => project_id))
        void this.chore.run(projectId, () => this.endAll(projectId, agents));
    });
  }

  private async endAll(projectId: number, suspects: SilentAgent[]): Promise<void> {
    for (let left = suspects; left.length > 0;)
      left = await this.writer.submit(projectId, { run: (tx) => endSilentSessions(tx, left) });
  }
}
