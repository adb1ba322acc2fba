import { Injectable } from '@nestjs/common';
import { spelled } from '../../agents/agents.queries.js';
import { spellingOfFilter } from '../../agents/roster.js';
import { paginate } from '../../core/collections.js';
import { Operation } from '../../core/operation.js';
import type { ProjectCall } from '../../store/call.js';
import { isSameName } from '../../core/text.js';
import { together } from '../../core/together.js';
import { Database } from '../../store/database.js';
import { readClock } from '../../store/project-head.js';
import { HistoryAnswer, ReservationsAnswer, type Reservation } from '../files.answers.js';
import { HistoryInput, ReservationsInput } from '../files.inputs.js';
import { pathSharedWithHeld } from '../patterns/overlap.js';
import { readPaths } from '../patterns/path-reader.js';
import { heldPattern, type Pattern } from '../patterns/pattern.js';
import { WorkBudget } from '../patterns/work-budget.js';
import { listStretches } from './history.queries.js';
import { findNearbyReservations, withReasons, type NearbyReservation } from './nearby.queries.js';
import { RESERVATIONS_AT_ONCE } from './reservations.js';
import { listLiveReservations, type ReservationFilter } from './reservations.queries.js';

const filterOf = (
  projectId: number,
  { agent_name, after_id, at }: ReservationsInput,
): ReservationFilter => ({
  agentName: agent_name && spelled(projectId, agent_name),
  afterId: after_id,
  asOf: at,
});

@Injectable()
export class ReservationsService {
  constructor(private readonly database: Database) {}

  @Operation({
    name: 'list_reservations',
    route: 'GET /api/files/reservations',
    description:
      'List who holds which files, why and until when. With path, only the reservations that overlap it.',
    access: 'read',
    tool: true,
    input: ReservationsInput,
    answer: ReservationsAnswer,
  })
  async listReservations(input: ReservationsInput, call: ProjectCall): Promise<ReservationsAnswer> {
    const projectId = call.project.id;
    const { agent_name, path, limit } = input;
    const [, reservations] = await together([
      spellingOfFilter(this.database, projectId, agent_name, 'agent_name'),
      path === undefined
        ? listLiveReservations(this.database, projectId, {
            ...filterOf(projectId, input),
            limit: limit + 1,
          })
        : this.overlapping(call, path, input, limit + 1),
    ]);
    const { page, has_more } = paginate(reservations, limit);
    return { reservations: page, has_more };
  }

  @Operation({
    name: 'get_reservation_history',
    route: 'GET /api/files/history',
    description:
      'List who held what and when, newest reservation first: one stretch for each time that a reservation stayed the same.',
    access: 'read',
    input: HistoryInput,
    answer: HistoryAnswer,
  })
  async getReservationHistory(
    input: HistoryInput,
    { project }: ProjectCall,
  ): Promise<HistoryAnswer> {
    const [stretches, now] = await together([
      listStretches(this.database, project.id, input, input.limit + 1),
      readClock(this.database),
    ]);
    const { page, has_more } = paginate(stretches, input.limit);
    return { stretches: page, has_more, now };
  }

  private async overlapping(
    call: ProjectCall,
    path: string,
    input: ReservationsInput,
    limit: number,
  ): Promise<Reservation[]> {
    const projectId = call.project.id;
    const pattern = (await readPaths([path], call, { field: 'path' }))[0]!;
    const budget = new WorkBudget();
    const found: NearbyReservation[] = [];
    for await (const reservations of this.candidates(projectId, pattern, input)) {
      for (const reservation of reservations) {
        if (found.length === limit) break;
        const held = heldPattern(reservation, pattern, budget);
        if (pathSharedWithHeld(pattern, held, budget) !== undefined) found.push(reservation);
      }
      if (found.length === limit) break;
    }
    return withReasons(this.database, projectId, found);
  }

  /** Past reservations have no index of anchors, so they are all read, a page at a time. */
  private async *candidates(
    projectId: number,
    pattern: Pattern,
    input: ReservationsInput,
  ): AsyncGenerator<NearbyReservation[], void, void> {
    const { agent_name: holder, after_id: afterId = 0 } = input;
    if (!input.at) {
      const nearby = await findNearbyReservations(this.database, projectId, [pattern], 'live');
      return yield nearby.filter(
        ({ id, agent_name }) => id > afterId && isSameName(agent_name, holder ?? agent_name),
      );
    }
    for (let after: number | undefined = afterId; after !== undefined;) {
      const page = await listLiveReservations(this.database, projectId, {
        ...filterOf(projectId, input),
        afterId: after,
        limit: RESERVATIONS_AT_ONCE,
      });
      yield page;
      after = page[RESERVATIONS_AT_ONCE - 1]?.id;
    }
  }
}
