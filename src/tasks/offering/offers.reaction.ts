import { Injectable } from '@nestjs/common';
import { agentsProjection } from '../../agents/agents.projection.js';
import { unique } from '../../common/collections.js';
import type { Instant } from '../../common/time.js';
import { reservationsProjection } from '../../files/reservations/reservations.projection.js';
import { recordNotice } from '../../mail/sending.js';
import { Database } from '../../store/database.js';
import type { NextSteps, Reaction } from '../../store/reaction.js';
import type { Queryable } from '../../store/sql.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import { findReady } from '../claiming/candidates.queries.js';
import { tasksProjection } from '../tasks.projection.js';
import { audienceOf, audiencesOf } from '../who-gets-a-task.rules.js';
import {
  forgetOffers,
  listAddressed,
  listOffers,
  listWorkers,
  saveOffers,
} from './offers.queries.js';
import { makeOffers, offerNotices, offerTimes, type OfferFacts } from './offers.rules.js';

/** Of each audience. The rest come up as these are claimed. */
const TASKS_LOOKED_AT = 30;
/** An agent that is about to claim a task anyway need not be woken for it. */
const PATIENCE_MS = 500;

async function readFacts(db: Queryable, projectId: number, now: Instant): Promise<OfferFacts> {
  const audiences = new Set(await listAddressed(db, projectId));
  if (audiences.size === 0) return { ready: [], workers: [], offers: [], now };
  const [workers, offers] = await together([listWorkers(db, projectId), listOffers(db, projectId)]);
  const names = new Map(workers.map(({ name }) => [audienceOf({ to: name }), name]));
  const found = await together(
    unique(workers.flatMap(audiencesOf))
      .filter((audience) => audiences.has(audience))
      .map((audience) =>
        findReady(
          db,
          projectId,
          { audiences: [audience], name: names.get(audience) },
          TASKS_LOOKED_AT,
        ),
      ),
  );
  return { ready: found.flatMap(({ ready }) => ready), workers, offers, now };
}

async function offer(tx: Transaction): Promise<void> {
  const db = tx.reading(agentsProjection, tasksProjection, reservationsProjection);
  const facts = await readFacts(db, tx.projectId, tx.now);
  const { standing, fresh } = makeOffers(facts);
  for (const notice of offerNotices(fresh, facts.ready)) recordNotice(tx, notice);
  tx.effect(forgetOffers(tx.projectId), ...saveOffers(tx.projectId, [...standing, ...fresh]));
}

/** Tells agents of tasks that are ready for them. No one call could: a task gets ready in many ways. */
@Injectable()
export class OffersReaction implements Reaction {
  constructor(private readonly database: Database) {}

  async look(projectId: number, now: Instant): Promise<NextSteps> {
    const facts = await readFacts(this.database, projectId, now);
    const { standing, fresh } = makeOffers(facts);
    const isDue = fresh.length > 0 || standing.length < facts.offers.length;
    return {
      act: isDue ? offer : undefined,
      patienceMs: fresh.length > 0 ? PATIENCE_MS : 0,
      deadlines: offerTimes(facts),
    };
  }
}
