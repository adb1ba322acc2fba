import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { actAs } from '../agents/roster.js';
import { ProjectInput } from '../core/common.inputs.js';
import { Operation } from '../core/operation.js';
import { ifAffordable } from '../files/patterns/work-budget.js';
import { release } from '../files/releasing/releasing.rules.js';
import { liveReservations, RESERVATIONS_AT_ONCE } from '../files/reservations/reservations.js';
import { LIMITS } from '../protocol/limits.js';
import { invalidField } from '../protocol/problem.js';
import type { ProjectCall } from '../store/call.js';
import { Database } from '../store/database.js';
import { together } from '../store/together.js';
import type { Transaction } from '../store/transaction.js';
import { Waits } from '../store/waits.js';
import { Writer } from '../store/writer.js';
import { tasksProjection } from '../tasks/tasks.projection.js';
import { recordEnd } from './ending.js';
import {
  EndedAnswer,
  type Landing,
  LandingAnswer,
  LandingsAnswer,
  LineAnswer,
  WorkAnswer,
} from './landings.answers.js';
import { LandingRecord } from './landings.entities.js';
import { LANDINGS_TOPIC } from './landings.events.js';
import {
  EndLandingInput,
  JoinInput,
  LandingsInput,
  StepInput,
  WatchInput,
} from './landings.inputs.js';
import { landingsProjection } from './landings.projection.js';
import { findLanding, listEnded, listLine, listUnended, renewLease } from './landings.queries.js';
import {
  hasEnded,
  joined,
  landingEvent,
  requireOwn,
  requireReviewed,
  reservationsLanded,
  stepped,
} from './landings.rules.js';
import { listPendingReviews, listWork } from './work.queries.js';

/**
 * Much shorter than a lease, which each watch renews. No event announces an expired lease, so this also bounds
 * how late a dead lander is noticed.
 */
const WATCH_SECONDS = 2;

const versionOf = (landings: Landing[]): string =>
  createHash('sha256').update(JSON.stringify(landings)).digest('hex').slice(0, 16);

const ownLanding = async (
  tx: Transaction,
  { landing_id, agent_name }: WatchInput,
): Promise<Landing> =>
  requireOwn(
    await findLanding(tx.reading(landingsProjection), tx.projectId, landing_id),
    landing_id,
    agent_name,
  );

@Injectable()
export class LandingsService {
  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
    private readonly waits: Waits,
  ) {}

  @Operation({
    name: 'list_landings',
    route: 'GET /api/landings',
    description: 'List the line of work that is landing, and what came of the last landings.',
    access: 'read',
    input: LandingsInput,
    answer: LandingsAnswer,
  })
  async listLandings(
    { target, limit }: LandingsInput,
    { project }: ProjectCall,
  ): Promise<LandingsAnswer> {
    const [line, recent] = await together([
      listLine(this.database, project.id, target),
      listEnded(this.database, project.id, limit, target),
    ]);
    return { line, recent };
  }

  @Operation({
    name: 'list_landing_work',
    route: 'GET /api/landings/work',
    description:
      "For a lander: the tasks' work that has not landed, of which git tells what a commit has.",
    access: 'read',
    input: ProjectInput,
    answer: WorkAnswer,
  })
  async listLandingWork(_input: ProjectInput, { project }: ProjectCall): Promise<WorkAnswer> {
    return { work: await listWork(this.database, project.id) };
  }

  @Operation({
    name: 'join_landing',
    route: 'POST /api/landings/join',
    description: "For a lander: join a target's line.",
    access: 'write',
    actor: 'agent_name',
    input: JoinInput,
    answer: LandingAnswer,
  })
  joinLanding(input: JoinInput, call: ProjectCall): Promise<LandingAnswer> {
    return this.writer.write(call, async (tx) => {
      const name = input.agent_name === undefined ? null : await actAs(tx, input.agent_name);
      const [reviews, unended] = await together([
        listPendingReviews(tx.reading(tasksProjection), tx.projectId, input.task_ids ?? []),
        listUnended(tx.reading(landingsProjection), tx.projectId),
      ]);
      requireReviewed(reviews);
      if (unended.length >= LIMITS.landingsInLine)
        throw invalidField(
          'target',
          `${LIMITS.landingsInLine} landings are in line, which is the limit.`,
          'Try again once some have ended.',
        );
      const landing = joined(tx.nextId(LandingRecord), input, name, tx.now);
      tx.record([landingEvent('landing.joined', landing)]);
      return { landing };
    });
  }

  @Operation({
    name: 'watch_landing',
    route: 'POST /api/landings/watch',
    description:
      'For a lander: keep a place, and see the line. It goes on without a lander that has not called for seven seconds.',
    access: 'write',
    actor: 'agent_name',
    isUnattended: true,
    input: WatchInput,
    answer: LineAnswer,
  })
  async watchLanding(
    { landing_id, agent_name, version }: WatchInput,
    call: ProjectCall,
  ): Promise<LineAnswer> {
    const [db, projectId] = [this.database, call.project.id];
    const { target } = requireOwn(
      await findLanding(db, projectId, landing_id),
      landing_id,
      agent_name,
    );
    await db.rows(renewLease(projectId, landing_id));
    const { timed_out, ...answer } = await this.waits.read(
      call,
      WATCH_SECONDS,
      { topics: [LANDINGS_TOPIC] },
      async () => {
        const [landing, line] = await together([
          findLanding(db, projectId, landing_id),
          listLine(db, projectId, target),
        ]);
        const answer = { landing: landing!, line, version: versionOf([landing!, ...line]) };
        return { answer, satisfied: answer.version !== version };
      },
    );
    return answer;
  }

  @Operation({
    name: 'step_landing',
    route: 'POST /api/landings/step',
    description: 'For a lander: say how far it has come, so that those behind can build on it.',
    access: 'write',
    actor: 'agent_name',
    isUnattended: true,
    input: StepInput,
    answer: LandingAnswer,
  })
  stepLanding(input: StepInput, call: ProjectCall): Promise<LandingAnswer> {
    return this.writer.write(call, async (tx) => {
      const before = await ownLanding(tx, input);
      if (hasEnded(before)) return { landing: before };
      // A review may have been asked for since it joined.
      if (input.state === 'passed' && before.task_ids.length > 0)
        requireReviewed(
          await listPendingReviews(tx.reading(tasksProjection), tx.projectId, before.task_ids),
        );
      const landing = stepped(before, input, tx.now);
      if (!isDeepStrictEqual({ ...before, updated_at: tx.now }, landing))
        tx.record([landingEvent('landing.stepped', landing)]);
      return { landing };
    });
  }

  @Operation({
    name: 'end_landing',
    route: 'POST /api/landings/end',
    description:
      "For a lander: leave the line. If it has landed, that releases the agent's reservations of its files.",
    access: 'write',
    actor: 'agent_name',
    isUnattended: true,
    input: EndLandingInput,
    answer: EndedAnswer,
  })
  endLanding(input: EndLandingInput, call: ProjectCall): Promise<EndedAnswer> {
    return this.writer.write(call, async (tx) => {
      const before = await ownLanding(tx, input);
      // A landing marked `abandoned` can still get its real outcome, if its lander turns out to be alive.
      if (hasEnded(before) && (before.state !== 'abandoned' || input.state === 'abandoned'))
        return { landing: before, released: [] };
      const { agent_name: agentName } = before;
      const held =
        input.state === 'landed' && agentName
          ? await liveReservations(tx, { agentName, limit: RESERVATIONS_AT_ONCE })
          : [];
      const released =
        (await ifAffordable(() =>
          reservationsLanded(held, input.files ?? [], input.pending ?? []),
        )) ?? [];
      tx.record(release(released, agentName, 'requested', 'It has landed.'));
      return { landing: recordEnd(tx, before, input), released };
    });
  }
}
