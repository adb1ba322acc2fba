import { Injectable } from '@nestjs/common';
import { agentsProjection } from '../../agents/agents.projection.js';
import { spellingOfFilter } from '../../agents/roster.js';
import { paginate, unique } from '../../core/collections.js';
import { ProjectInput } from '../../core/common.inputs.js';
import { Operation, type ProjectCall } from '../../core/operation.js';
import { isUnavailable } from '../../core/problem.js';
import { Database } from '../../store/database.js';
import { readClock } from '../../store/project-head.js';
import type { Sql } from '../../store/sql.js';
import { Writer } from '../../store/writer.js';
import { describeConflicts } from '../conflicts/describe-conflicts.js';
import { conflictsOf } from '../conflicts/conflicts.rules.js';
import {
  CheckAnswer,
  HistoryAnswer,
  ReservationsAnswer,
  WaitersAnswer,
  type Reservation,
} from '../files.answers.js';
import { CheckInput, HistoryInput, ReservationsInput } from '../files.inputs.js';
import { RESERVATIONS_AT_ONCE } from './reservations.js';
import { reservationsProjection } from './reservations.projection.js';
import {
  findNearbyReservations,
  listLiveReservations,
  listStretches,
  withReasons,
  type NearbyReservation,
  type ReservationFilter,
} from './reservations.queries.js';
import { PathReader } from '../patterns/path-reader.js';
import { pathSharedWithHeld } from '../patterns/overlap.js';
import { heldPattern, type Pattern } from '../patterns/pattern.js';
import { ifAffordable, WorkBudget } from '../patterns/work-budget.js';
import { claimOf } from '../reserving/reserve-attempt.js';
import { listWaiters } from '../waiting/waiters.queries.js';

@Injectable()
export class ReservationsService {
  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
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
  async list(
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
    name: 'check_files',
    route: 'POST /api/files/check',
    description: 'Ask which reservations a reserve would conflict with. It changes nothing.',
    access: 'read',
    actor: 'agent_name',
    input: CheckInput,
    answer: CheckAnswer,
  })
  async check(
    { agent_name, paths, exclusive, literal }: CheckInput,
    call: ProjectCall,
  ): Promise<CheckAnswer> {
    const projectId = call.project.id;
    const patterns = await this.paths.read(paths, call, { literal });
    const check = async (sql: Sql): Promise<CheckAnswer> => {
      const claim = {
        agent_name: await spellingOfFilter(sql, projectId, agent_name, 'agent_name'),
        exclusive,
        patterns,
      };
      return describeConflicts(
        sql,
        projectId,
        conflictsOf(claim, await findNearbyReservations(sql, projectId, patterns, 'live')),
      );
    };
    // Only storing the answer for an idempotency key needs the project's lock.
    if (!call.retry || call.principal.readOnly) return check(this.database);
    return this.writer
      .write(call, (tx) => check(tx.reading(agentsProjection, reservationsProjection)))
      .catch((error: unknown) => {
        // It is a read, and goes on while the database refuses writes.
        if (isUnavailable(error)) return check(this.database);
        throw error;
      });
  }

  @Operation({
    name: 'list_waiters',
    route: 'GET /api/files/waiters',
    description:
      'List the reserves that are waiting, oldest first, and the reservations that block each.',
    access: 'read',
    input: ProjectInput,
    answer: WaitersAnswer,
  })
  async waiters(_input: ProjectInput, { project }: ProjectCall): Promise<WaitersAnswer> {
    const inLine = await listWaiters(this.database, project.id, {});
    const patterns = inLine.flatMap((waiter) => claimOf(waiter).patterns);
    const reservations =
      inLine.length > 0
        ? await findNearbyReservations(this.database, project.id, patterns, 'live')
        : [];
    const budget = new WorkBudget();
    const waiters: WaitersAnswer['waiters'] = [];
    for (const waiter of inLine) {
      const { id, ...shown } = waiter;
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

  @Operation({
    name: 'get_reservation_history',
    route: 'GET /api/files/history',
    description:
      'List who held what and when, newest reservation first: one stretch for each time that a reservation stayed the same.',
    access: 'read',
    input: HistoryInput,
    answer: HistoryAnswer,
  })
  async history(input: HistoryInput, { project }: ProjectCall): Promise<HistoryAnswer> {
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
