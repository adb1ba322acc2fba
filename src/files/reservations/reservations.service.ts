import { Injectable } from '@nestjs/common';
import { spelled } from '../../agents/agents.queries.js';
import { spellingOfFilter } from '../../agents/roster.js';
import { paginate } from '../../common/collections.js';
import { isSameName } from '../../common/text.js';
import { Operation } from '../../core/operation.js';
import type { ProjectCall } from '../../store/call.js';
import { Database } from '../../store/database.js';
import { readClock } from '../../store/project-head.js';
import { together } from '../../store/together.js';
import { HistoryAnswer, ReservationsAnswer, type Reservation } from '../files.answers.js';
import { HistoryInput, ReservationsInput } from '../files.inputs.js';
import { pathSharedWithHeld } from '../patterns/overlap.js';
import { readPaths } from '../patterns/path-reader.js';
import { heldPattern, type Held, type Pattern } from '../patterns/pattern.js';
import { WorkBudget } from '../patterns/work-budget.js';
import { listStretches, type HistoryFilter, type PlacedStretch } from './history.queries.js';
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

function overlapWith(pattern: Pattern): (held: Held) => boolean {
  const budget = new WorkBudget();
  return (held) =>
    pathSharedWithHeld(pattern, heldPattern(held, pattern, budget), budget) !== undefined;
}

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
        ? listLiveReservations(this.database.forPage(input), projectId, {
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
  async getReservationHistory(input: HistoryInput, call: ProjectCall): Promise<HistoryAnswer> {
    const { since, until, path, limit } = input;
    const filter = { since, until, limit: limit + 1 };
    const [found, now] = await together([
      path === undefined
        ? listStretches(this.database.large.lists, call.project.id, filter)
        : this.stretchesOver(call, path, filter),
      readClock(this.database),
    ]);
    const { page, has_more } = paginate(found, limit);
    return { stretches: page.map(({ from_seq, ...stretch }) => stretch), has_more, now };
  }

  /** A page at a time, so that other calls go on while patterns are compared. */
  private async stretchesOver(
    call: ProjectCall,
    path: string,
    filter: HistoryFilter,
  ): Promise<PlacedStretch[]> {
    const near = (await readPaths([path], call, { field: 'path' }))[0]!;
    const overlaps = overlapWith(near);
    const found: PlacedStretch[] = [];
    let after: PlacedStretch | undefined;
    do {
      const candidates = { ...filter, near, after, limit: RESERVATIONS_AT_ONCE };
      const page = await listStretches(this.database.large.lists, call.project.id, candidates);
      found.push(...page.filter(overlaps));
      after = page[RESERVATIONS_AT_ONCE - 1];
    } while (after && found.length < filter.limit);
    return found;
  }

  private async overlapping(
    call: ProjectCall,
    path: string,
    input: ReservationsInput,
    limit: number,
  ): Promise<Reservation[]> {
    const projectId = call.project.id;
    const pattern = (await readPaths([path], call, { field: 'path' }))[0]!;
    const overlaps = overlapWith(pattern);
    const found: NearbyReservation[] = [];
    for await (const reservations of this.candidates(projectId, pattern, input)) {
      for (const reservation of reservations) {
        if (found.length === limit) break;
        if (overlaps(reservation)) found.push(reservation);
      }
      if (found.length === limit) break;
    }
    return withReasons(this.database.forPage(input), projectId, found);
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
      const page = await listLiveReservations(this.database.large.lists, projectId, {
        ...filterOf(projectId, input),
        afterId: after,
        limit: RESERVATIONS_AT_ONCE,
      });
      yield page;
      after = page[RESERVATIONS_AT_ONCE - 1]?.id;
    }
  }
}
