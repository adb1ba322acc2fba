import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { agentsProjection } from '../agents/agents.projection.js';
import { listAgents } from '../agents/agents.queries.js';
import { unique } from '../common/collections.js';
import { Log } from '../core/log.js';
import { liveReservations } from '../files/reservations/reservations.js';
import { recordNotice } from '../mail/sending.js';
import { Chore } from '../store/chore.js';
import { Database } from '../store/database.js';
import { together } from '../store/together.js';
import type { Transaction } from '../store/transaction.js';
import { Writer } from '../store/writer.js';
import { tasksProjection } from '../tasks/tasks.projection.js';
import { findClaimedBy } from '../tasks/tasks.queries.js';
import { listWithUncommitted } from './changes.queries.js';
import { warningNotice, type Doing } from './notices.rules.js';
import { findDueTimes, listPending, replaceSides } from './sides.queries.js';
import { CROWD, dueAmong, toldSides, warningsOf, type CollisionWarning } from './warnings.rules.js';

const RESERVATIONS_READ = 50;

async function doingOf(tx: Transaction, agentName: string): Promise<[string, Doing]> {
  const [[task], reservations] = await together([
    findClaimedBy(tx.reading(tasksProjection), tx.projectId, agentName),
    liveReservations(tx, { agentName, limit: RESERVATIONS_READ }),
  ]);
  return [agentName, { task, reservations: reservations.filter(({ turn_scope }) => !turn_scope) }];
}

/** Runs under the project's lock, so that of all instances only one tells. */
async function warn(tx: Transaction): Promise<void> {
  const [sides, reports, running] = await together([
    listPending(tx.reading(), tx.projectId, CROWD),
    listWithUncommitted(tx.reading(), tx.projectId),
    listAgents(tx.reading(agentsProjection), tx.projectId, { statuses: ['active', 'idle'] }),
  ]);
  const due = dueAmong(sides, tx.now);
  const warnings = warningsOf(due, sides, reports, running);
  const names = unique(warnings.flatMap(({ authors }) => authors[0]?.agent_name ?? []));
  const doings = new Map(await together(names.map((name) => doingOf(tx, name))));
  const sent = warnings.map((warning): [CollisionWarning, number] => {
    const doing = doings.get(warning.authors[0]?.agent_name ?? '') ?? { reservations: [] };
    return [warning, recordNotice(tx, warningNotice(warning, doing))];
  });
  tx.effect(...replaceSides(tx.projectId, due, toldSides(due, sides, sent, reports, running)));
}

/** Tells of collisions a moment after the report that found them, so that one notice has all that came together. */
@Injectable()
export class WarningsScheduler {
  private readonly chore: Chore;
  /** When to look at each project that has something to tell, by `performance.now`. */
  private readonly lookAt = new Map<number, number>();
  private hasLookedAround = false;

  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
    log: Log,
  ) {
    this.chore = new Chore('Telling of collisions', log);
  }

  expect(projectId: number, inMs = 0): void {
    this.lookAt.set(
      projectId,
      Math.min(performance.now() + inMs, this.lookAt.get(projectId) ?? Infinity),
    );
  }

  /** For what an instance had yet to tell when it stopped. */
  @Interval(60_000)
  lookAround(): Promise<void> {
    return this.chore.run('all', async () => {
      for (const { project_id, in_ms } of await findDueTimes(this.database))
        this.expect(project_id, in_ms);
      this.hasLookedAround = true;
    });
  }

  @Interval(250)
  sweep(): void {
    if (!this.hasLookedAround) void this.lookAround();
    for (const [projectId, at] of this.lookAt) {
      if (at > performance.now() || this.chore.isBusy(projectId)) continue;
      this.lookAt.delete(projectId);
      void this.chore.run(projectId, () => this.warnIn(projectId));
    }
  }

  private async warnIn(projectId: number): Promise<void> {
    const [next] = await findDueTimes(this.database, projectId);
    if (next && next.in_ms <= 0) await this.writer.submit(projectId, { run: warn });
    if (next) this.expect(projectId, next.in_ms);
  }
}
