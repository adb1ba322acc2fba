import { Injectable } from '@nestjs/common';
import { agentsProjection } from '../agents/agents.projection.js';
import { listTimedAgents, type TimedAgent } from '../agents/agents.queries.js';
import { Hearing } from '../agents/hearing.js';
import { Presence } from '../agents/presence.js';
import { partition } from '../common/collections.js';
import { nameKey } from '../common/text.js';
import { addSeconds, type Instant } from '../common/time.js';
import { DatabaseStatus } from '../store/database-status.js';
import { Database } from '../store/database.js';
import type { NextSteps, Reaction } from '../store/reaction.js';
import type { Transaction } from '../store/transaction.js';
import { endSessions } from './end-sessions.js';
import { timeOutSubject } from './sessions.rules.js';
import { silenceLeftMs } from './silence.rules.js';

/** Ends those of the suspects that have not called since. Those that it leaves for later are suspects again. */
async function endSilentSessions(tx: Transaction, suspects: TimedAgent[]): Promise<void> {
  const lastCalls = new Map(suspects.map(({ name, last_active_at }) => [name, last_active_at]));
  const subjects = listTimedAgents(tx.reading(agentsProjection), tx.projectId).then(
    (agents) =>
      new Map(
        agents
          .filter(({ name, last_active_at }) => lastCalls.get(name) === last_active_at)
          .map((agent) => [agent.name, timeOutSubject(agent.idle_timeout_seconds!)]),
      ),
  );
  await endSessions(tx, [...lastCalls.keys()], 'idle_timeout', subjects);
}

/** Ends the sessions of agents that have been silent for their idle time-out. */
@Injectable()
export class SilenceReaction implements Reaction {
  private readonly startedAt = performance.now();

  constructor(
    private readonly database: Database,
    private readonly status: DatabaseStatus,
    private readonly presence: Presence,
    private readonly hearing: Hearing,
  ) {}

  async look(projectId: number, now: Instant): Promise<NextSteps> {
    const calling = this.presence.unsavedIn(projectId);
    const agents = await listTimedAgents(this.database, projectId);
    const heard = this.hearing.note();
    if (!heard) return { deadlines: [addSeconds(now, 1)] };
    const [runningMs, workingMs] = [this.startedAt, this.status.workingSince].map(
      (at) => performance.now() - at,
    ) as [number, number];
    const leftOf = (agent: TimedAgent): number =>
      silenceLeftMs(calling.has(nameKey(agent.name)) ? { ...agent, silent_ms: 0 } : agent, {
        heard,
        runningMs,
        workingMs,
      });
    const [suspects, others] = partition(agents, (agent) => leftOf(agent) <= 0);
    return {
      act: suspects.length > 0 ? (tx) => endSilentSessions(tx, suspects) : undefined,
      deadlines: others.map((agent) => addSeconds(now, leftOf(agent) / 1000)),
    };
  }
}
