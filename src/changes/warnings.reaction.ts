import { Injectable } from '@nestjs/common';
import { LIVE_STATUSES } from '../agents/agents.answers.js';
import { agentsProjection } from '../agents/agents.projection.js';
import { listAgents } from '../agents/agents.queries.js';
import { unique } from '../common/collections.js';
import type { Instant } from '../common/time.js';
import { liveReservations } from '../files/reservations/reservations.js';
import { recordNotice } from '../mail/sending.js';
import { Database } from '../store/database.js';
import type { NextSteps, Reaction } from '../store/reaction.js';
import { together } from '../store/together.js';
import type { Transaction } from '../store/transaction.js';
import { tasksProjection } from '../tasks/tasks.projection.js';
import { listClaimed } from '../tasks/tasks.queries.js';
import { listWithUncommitted } from './changes.queries.js';
import { type Doing, warningNotice } from './notices.rules.js';
import { findFirstDue, listPending, replaceSides } from './sides.queries.js';
import { type CollisionWarning, CROWD, dueAmong, toldSides, warningsOf } from './warnings.rules.js';

const RESERVATIONS_READ = 50;

async function doingOf(tx: Transaction, agentName: string): Promise<[string, Doing]> {
  const [[task], reservations] = await together([
    listClaimed(tx.reading(tasksProjection), tx.projectId, agentName),
    liveReservations(tx, { agentName, limit: RESERVATIONS_READ }),
  ]);
  return [agentName, { task, reservations: reservations.filter(({ turn_scope }) => !turn_scope) }];
}

async function warn(tx: Transaction): Promise<void> {
  const [sides, reports, running] = await together([
    listPending(tx.reading(), tx.projectId, CROWD),
    listWithUncommitted(tx.reading(), tx.projectId),
    listAgents(tx.reading(agentsProjection), tx.projectId, { statuses: LIVE_STATUSES }),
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
export class WarningsReaction implements Reaction {
  constructor(private readonly database: Database) {}

  async look(projectId: number, now: Instant): Promise<NextSteps> {
    const due = await findFirstDue(this.database, projectId);
    return due && due <= now ? { act: warn } : { deadlines: [due] };
  }
}
