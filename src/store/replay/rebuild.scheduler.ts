import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { Log } from '../../core/log.js';
import { ProjectDeleted } from '../../protocol/problem.js';
import { Catalogue } from '../catalogue.js';
import type { Connection } from '../connection.js';
import { Database } from '../database.js';
import { EventLog } from '../event-log.js';
import { COMMIT, lockProject } from '../project-head.js';
import { deleteSomeRows } from '../project-rows.js';
import { project } from '../projection.js';
import { REAL_TABLES } from '../tables.js';
import { together } from '../together.js';
import { describeProgress, isEssential, Rebuilds, type PendingRebuild } from './rebuilds.js';
import { listRebuilds, saveProgress } from './rebuilds.queries.js';

/** A step holds the project's lock, and on the embedded database its one connection. */
const STEP = { limit: 500, bytes: 128 * 1024 };
/** A step looks at no more events than this to find those that its projection handles. */
const SCANNED_AT_ONCE = 20_000;
/** Lets a call that makes several queries through between two steps. */
const REST_MS = 15;
const REPORT_MS = 5000;

/**
 * Replays the log into changed projections. Each step is a transaction under the project's lock
 * that notes how far it came, so instances take turns at it, and a kill loses one step at most.
 */
@Injectable()
export class RebuildScheduler implements BeforeApplicationShutdown {
  private working?: Promise<void>;
  private isStopping = false;

  constructor(
    private readonly database: Database,
    private readonly catalogue: Catalogue,
    private readonly eventLog: EventLog,
    private readonly rebuilds: Rebuilds,
    private readonly log: Log,
  ) {}

  /** By the first tick, older instances that are in use have seen the new revisions and stopped reading. */
  @Interval('rebuild', 2000)
  tick(): void {
    if (this.rebuilds.pending.length > 0)
      this.working ??= this.work().finally(() => (this.working = undefined));
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.isStopping = true;
    await this.working;
  }

  private async work(): Promise<void> {
    // One that fails waits for the next tick, and holds up no other.
    const failed = new Set<PendingRebuild>();
    for (let reportedAt = -Infinity; !this.isStopping; await sleep(REST_MS)) {
      const open = this.rebuilds.pending.filter((rebuild) => !failed.has(rebuild));
      const next = open.find(isEssential) ?? open.find(({ isAwaited }) => isAwaited) ?? open[0];
      if (!next) break;
      if (performance.now() > reportedAt + REPORT_MS) {
        reportedAt = performance.now();
        this.log.to.info(`Rebuilding after an upgrade: ${describeProgress(open)}`);
      }
      failed.add(next);
      await this.log.background(`Rebuilding ${next.projection.name}`, async () => {
        const isDone = await this.database
          .inTransaction((db) => this.step(db, next))
          .catch((error: unknown) => {
            if (error instanceof ProjectDeleted) return true;
            throw error;
          });
        if (isDone) this.rebuilds.pending = this.rebuilds.pending.filter((each) => each !== next);
        failed.delete(next);
      });
    }
    if (this.rebuilds.pending.length === 0) this.log.to.info('Everything is rebuilt.');
  }

  /** Deletes some old rows, or else replays some events. Returns whether the rebuild is done. */
  private async step(db: Connection, pending: PendingRebuild): Promise<boolean> {
    const { projectId, projection } = pending;
    const [, { last_seq }, rebuilds] = await together([
      db.begin('write'),
      lockProject(db, projectId, this.catalogue),
      listRebuilds(db, projectId),
    ]);
    const rebuild = rebuilds.find((row) => row.projection === projection.name);
    const clear = rebuild?.through_seq === null ? projection.tables : [];
    const left = await together(clear.map((each) => deleteSomeRows(db, projectId, each)));
    if (!rebuild || left.some(({ has_more }) => has_more)) {
      await db.rows(COMMIT);
      return !rebuild;
    }

    const after = rebuild.through_seq ?? 0;
    const end = Math.min(last_seq, after + SCANNED_AT_ONCE);
    const types = projection.handles.map(({ type }) => type);
    const page = { ...STEP, after, through: end, types };
    const { events, has_more } = await this.eventLog.read(db, projectId, page);
    const through = has_more ? events.at(-1)!.seq : end;
    await db.pipeline([
      ...project(projection, REAL_TABLES, projectId, events),
      saveProgress(rebuild, through === last_seq ? 'done' : through),
      COMMIT,
    ]);
    Object.assign(pending, { through, total: last_seq });
    return through === last_seq;
  }
}
