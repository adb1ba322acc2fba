import { Injectable } from '@nestjs/common';
import { unique } from '../../core/collections.js';
import { ProjectInput } from '../../core/common.inputs.js';
import { Operation } from '../../core/operation.js';
import type { ProjectCall } from '../../store/call.js';
import { Database } from '../../store/database.js';
import { conflictsOf } from '../conflicts/conflicts.rules.js';
import { WaitersAnswer } from '../files.answers.js';
import { ifAffordable, WorkBudget } from '../patterns/work-budget.js';
import { findNearbyReservations } from '../reservations/nearby.queries.js';
import { claimOf } from './next-in-line.rules.js';
import { listWaiters } from './waiters.queries.js';

@Injectable()
export class WaitersService {
  constructor(private readonly database: Database) {}

  @Operation({
    name: 'list_waiters',
    route: 'GET /api/files/waiters',
    description:
      'List the reserves that are waiting, oldest first, and the reservations that block each.',
    access: 'read',
    input: ProjectInput,
    answer: WaitersAnswer,
  })
  async listWaiters(_input: ProjectInput, { project }: ProjectCall): Promise<WaitersAnswer> {
    const inLine = await listWaiters(this.database, project.id);
    const patterns = inLine.flatMap((waiter) => claimOf(waiter).patterns);
    const reservations =
      inLine.length > 0
        ? await findNearbyReservations(this.database, project.id, patterns, 'live')
        : [];
    const budget = new WorkBudget();
    const waiters: WaitersAnswer['waiters'] = [];
    for (const waiter of inLine) {
      const { id, files, ...shown } = waiter;
      const conflicts = await ifAffordable(() =>
        conflictsOf(claimOf(waiter), reservations, budget),
      );
      const blockers = unique((conflicts ?? []).map(({ reservation }) => reservation));
      const blocked_by = blockers.map(({ id: reservation_id, agent_name, path }) => ({
        reservation_id,
        agent_name,
        path,
      }));
      waiters.push({ ...shown, blocked_by });
    }
    return { waiters };
  }
}
