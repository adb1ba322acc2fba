import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { agentsProjection } from '../../agents/agents.projection.js';
import type { Instant } from '../../common/time.js';
import { Log } from '../../core/log.js';
import { reservationsProjection } from '../../files/reservations/reservations.projection.js';
import { recordNotice } from '../../mail/sending.js';
import { Chore } from '../../store/chore.js';
import { Database } from '../../store/database.js';
import { readClock } from '../../store/project-head.js';
import type { Queryable } from '../../store/sql.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import { Writer } from '../../store/writer.js';
import { findReady } from '../claiming/obstacles.js';
import { tasksProjection } from '../tasks.projection.js';
import { findTasks } from '../tasks.queries.js';
import { audiencesOf } from '../tasks.rules.js';
import {
  findProjectsWithWork,
  forgetOffers,
  listOffers,
  listWorkers,
  saveOffers,
  type ProjectWithWork,
} from './offers.queries.js';
import { makeOffers, offerNotices, type OfferFacts } from './offers.rules.js';

/** Of each audience. The rest come up as these are claimed. */
const TASKS_LOOKED_AT = 30;
/** Time alone can call for an offer, so an unchanged project is looked at again after this long. */
const LOOK_AGAIN_MS = 10_000;

async function readFacts(
  db: Queryable,
  { project_id, audiences }: ProjectWithWork,
  now: Instant,
): Promise<OfferFacts> {
  const [workers, offers] = await together([
    listWorkers(db, project_id),
    listOffers(db, project_id),
  ]);
  const present = new Set(workers.flatMap(audiencesOf));
  const ready = await together(
    audiences
      .filter((audience) => present.has(audience))
      .map((audience) => findReady(db, project_id, { audiences: [audience] }, TASKS_LOOKED_AT)),
  );
  return { ready: ready.flat(), workers, offers, now };
}

/** Looks again under the project's lock, so that of all instances only one tells. */
async function offer(tx: Transaction, project: ProjectWithWork): Promise<void> {
  const db = tx.reading(agentsProjection, tasksProjection, reservationsProjection);
  const { standing, fresh } = makeOffers(await readFacts(db, project, tx.now));
  const tasks = await findTasks(
    db,
    tx.projectId,
    fresh.map(({ task_id }) => task_id),
  );
  for (const notice of offerNotices(fresh, tasks)) recordNotice(tx, notice);
  tx.effect(forgetOffers(tx.projectId), ...saveOffers(tx.projectId, [...standing, ...fresh]));
}

/** Tells agents of tasks that are ready for them. No one call could: a task gets ready in many ways. */
@Injectable()
export class OffersScheduler {
  private readonly chore: Chore;
  private seen = new Map<number, string>();

  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
    log: Log,
  ) {
    this.chore = new Chore('Offering tasks', log);
  }

  @Interval(1000)
  sweep(): Promise<void> {
    return this.chore.run('all', async () => {
      const period = Math.floor(performance.now() / LOOK_AGAIN_MS);
      const projects = (await findProjectsWithWork(this.database)).filter(
        ({ project_id }) => !this.chore.isBusy(project_id),
      );
      const before = this.seen;
      this.seen = new Map(
        projects.map(({ project_id, version }) => [project_id, `${period} ${version}`]),
      );
      for (const project of projects)
        if (before.get(project.project_id) !== this.seen.get(project.project_id))
          void this.chore.run(project.project_id, () => this.offerIn(project));
    });
  }

  private async offerIn(project: ProjectWithWork): Promise<void> {
    const facts = await readFacts(this.database, project, await readClock(this.database));
    const { standing, fresh } = makeOffers(facts);
    if (fresh.length > 0 || standing.length < facts.offers.length)
      await this.writer.submit(project.project_id, { run: (tx) => offer(tx, project) });
  }
}
