import { Injectable } from '@nestjs/common';
import { spellingOfFilter } from '../../agents/roster.js';
import { paginate } from '../../core/collections.js';
import { Operation, type ProjectCall } from '../../core/operation.js';
import { Database } from '../../store/database.js';
import { readClock } from '../../store/project-head.js';
import { HistoryAnswer, ReservationsAnswer, type Reservation } from '../files.answers.js';
import { HistoryInput, ReservationsInput } from '../files.inputs.js';
import { pathSharedWithHeld } from '../patterns/overlap.js';
import { PathReader } from '../patterns/path-reader.js';
import { heldPattern, type Pattern } from '../patterns/pattern.js';
import { WorkBudget } from '../patterns/work-budget.js';
import { findNearbyReservations, withReasons, type NearbyReservation } from './nearby.queries.js';
import { RESERVATIONS_AT_ONCE } from './reservations.js';
import {
  listLiveReservations,
  listStretches,
  type ReservationFilter,
} from './reservations.queries.js';

@Injectable()
export class ReservationsService {
  constructor(
    private readonly database: Database,
    private readonly paths: PathReader,
  ) {}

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
  async listReservations(
    { agent_name, path, at, after_id, limit }: ReservationsInput,
    call: ProjectCall,
  ): Promise<ReservationsAnswer> {
    const projectId = call.project.id;
    const agentName = await spellingOfFilter(this.database, projectId, agent_name, 'agent_name');
    const filter = { agentName, afterId: after_id, asOf: at };
    const [pattern] =
      path === undefined ? [] : await this.paths.read([path], call, { field: 'path' });
    const reservations = pattern
      ? await this.overlapping(projectId, pattern, filter, limit + 1)
      : await listLiveReservations(this.database, projectId, { ...filter, limit: limit + 1 });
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
    const { page, has_more } = paginate(
      await listStretches(this.database, project.id, input, input.limit + 1),
      input.limit,
    );
    return { stretches: page, has_more, now: await readClock(this.database) };
  }

  private async overlapping(
    projectId: number,
    pattern: Pattern,
    filter: ReservationFilter,
    limit: number,
  ): Promise<Reservation[]> {
    const budget = new WorkBudget();
    const found: NearbyReservation[] = [];
    for await (const reservations of this.candidates(projectId, pattern, filter)) {
      for (const reservation of reservations) {
        if (found.length === limit) break;
        const held = heldPattern(reservation.path, pattern, budget);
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
    filter: ReservationFilter,
  ): AsyncGenerator<NearbyReservation[], void, void> {
    const { agentName, afterId = 0, asOf } = filter;
    if (!asOf) {
      const nearby = await findNearbyReservations(this.database, projectId, [pattern], 'live');
      return yield nearby.filter(
        ({ id, agent_name }) => id > afterId && agent_name === (agentName ?? agent_name),
      );
    }
    for (let after: number | undefined = afterId; after !== undefined;) {
      const page = await listLiveReservations(this.database, projectId, {
        ...filter,
        afterId: after,
        limit: RESERVATIONS_AT_ONCE,
      });
      yield page;
      after = page[RESERVATIONS_AT_ONCE - 1]?.id;
    }
  }
}
