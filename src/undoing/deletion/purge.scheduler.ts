import {
  type BeforeApplicationShutdown,
  Injectable,
  type OnApplicationBootstrap,
} from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { entry } from '../../common/collections.js';
import { counted } from '../../common/plain-text.js';
import { Log } from '../../core/log.js';
import { Catalogue } from '../../store/catalogue.js';
import { ChangeFeed } from '../../store/change-feed.js';
import type { Connection } from '../../store/connection.js';
import { Database } from '../../store/database.js';
import { allowInLog } from '../../store/event-log.js';
import { type OnProgress, Progress } from '../../store/progress.js';
import { COMMIT } from '../../store/project-head.js';
import { deleteSomeRows } from '../../store/project-rows.js';
import type { EntityClass } from '../../store/tables.js';
import { together } from '../../store/together.js';
import { Deletion } from './deletion.entities.js';
import { deleteRowsOf, listDeletions, lockDeletion } from './deletion.queries.js';

type Tables = EntityClass<{ project_id: number }>[];

/** Removes some rows, and takes the tables that it empties off the list. Gives how many rows. */
async function step(db: Connection, projectId: number, left: Tables): Promise<number> {
  const [, isPending] = await together([
    db.begin('long'),
    lockDeletion(db, projectId),
    db.rows(allowInLog('DELETE')),
  ]);
  if (!isPending) left.length = 0;
  let removed = 0;
  while (left.length > 0 && removed === 0) {
    const { count, has_more } = await deleteSomeRows(db, projectId, left[0]!);
    if (!has_more) left.shift();
    removed = count;
  }
  await db.pipeline([...(left.length === 0 ? [deleteRowsOf(projectId, Deletion)] : []), COMMIT]);
  return removed;
}

/** Removes deleted projects' rows in small steps. Any instance finishes what a kill has left. */
@Injectable()
export class PurgeScheduler implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly running = new Map<number, Promise<void>>();

  constructor(
    private readonly database: Database,
    private readonly catalogue: Catalogue,
    private readonly feed: ChangeFeed,
    private readonly progress: Progress,
    private readonly log: Log,
  ) {}

  onApplicationBootstrap(): void {
    void this.sweep();
  }

  @Interval(60_000)
  sweep(): Promise<void> {
    return this.log.background('Removing deleted projects', async () => {
      for (const projectId of await listDeletions(this.database)) await this.purge(projectId);
    });
  }

  /** Resolves when no row is left, or this instance is stopping. */
  purge(projectId: number): Promise<void> {
    return entry(this.running, projectId, () =>
      this.progress
        .of('deleting', (report) => this.removeAll(projectId, report))
        .finally(() => this.running.delete(projectId)),
    );
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.allSettled(this.running.values());
  }

  private async removeAll(projectId: number, report: OnProgress): Promise<void> {
    // Read models first: until its agent is gone, a late call can still add to operational state.
    const left = this.catalogue.projectTables.filter((table) => table !== Deletion).reverse();
    for (let removed = 0; left.length > 0 && !this.feed.closing;) {
      report(`Removed ${counted(removed, 'row')}; ${counted(left.length, 'table')} to go.`);
      removed += await this.database.inTransaction((db) => step(db, projectId, left));
    }
    if (left.length === 0) this.log.to.info('Removed a deleted project.');
  }
}
