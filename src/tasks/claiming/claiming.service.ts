import { Injectable } from '@nestjs/common';
import { ENDINGS_TOPIC, sessionTopic } from '../../agents/agents.events.js';
import { agentNamed } from '../../agents/agents.lookups.js';
import { activation, requireAgent } from '../../agents/roster.js';
import type { Logged } from '../../core/events.js';
import { Operation } from '../../core/operation.js';
import type { FoundConflict } from '../../files/conflicts/conflicts.rules.js';
import { RESERVATIONS_TOPIC } from '../../files/files.events.js';
import { Refusals } from '../../files/refusals/refusals.js';
import type { ReserveRequest } from '../../files/reserving/reserving.rules.js';
import { isAnswered, type InLine } from '../../files/reserving/taking.js';
import { LineReviews } from '../../files/waiting/line-reviews.js';
import type { WaiterKey } from '../../files/waiting/waiters.queries.js';
import { WaitingWrites, type WriteTry } from '../../files/waiting/waiting-writes.js';
import { GIVE_WAY_MS, mayMatter } from '../../files/waiting/who-gets-paths.rules.js';
import { Problem } from '../../protocol/problem.js';
import type { ProjectCall } from '../../store/call.js';
import { Database } from '../../store/database.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import { taskWithPast } from '../outcomes/outcomes.queries.js';
import { ClaimAnswer } from '../tasks.answers.js';
import { TASKS_TOPIC } from '../tasks.events.js';
import { ClaimTaskInput } from '../tasks.inputs.js';
import { findAwaitable, findReady, searchFor } from './candidates.queries.js';
import { ClaimAttempt, RIVAL_LOOK_MS } from './claim-attempt.js';

const cancellation = (): Problem =>
  new Problem('task_unavailable', 'The wait was cancelled. Nothing was claimed.');

async function claim(
  tx: Transaction,
  { agent_name, task_id, wait }: ClaimTaskInput,
  which: WriteTry,
  awaitedId: number | undefined,
  refusals: Refusals,
): Promise<ClaimAnswer | InLine> {
  const claimer = await requireAgent(tx, agent_name);
  // A call that outlives its session must not bring that back to life.
  if (!which.isFirst && claimer.state !== 'started')
    throw new Problem(
      'task_unavailable',
      'Your session ended while you were waiting. Nothing was claimed.',
      {
        hint: 'Start the session again, then claim.',
      },
    );
  tx.record(activation(claimer));
  const attempt = new ClaimAttempt(tx, claimer, which, awaitedId);
  const refused = (conflicts: FoundConflict[], exclusive: boolean): void =>
    refusals.note(tx.projectId, { agent_name, kind: 'claim', exclusive }, conflicts);
  const outcome = await (task_id === undefined ? attempt.next() : attempt.named(task_id, refused));
  return isAnswered(outcome) && wait !== undefined
    ? { ...outcome, timed_out: !outcome.task }
    : outcome;
}

@Injectable()
export class ClaimingService {
  constructor(
    private readonly database: Database,
    private readonly waiting: WaitingWrites,
    private readonly reviews: LineReviews,
    private readonly refusals: Refusals,
  ) {}

  @Operation({
    name: 'claim_task',
    route: 'POST /api/tasks/claim',
    description:
      'Take the next task that is ready for you, and with it its files. They are yours until finish_task or the end of your session.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: ClaimTaskInput,
    answer: ClaimAnswer,
  })
  claimTask(input: ClaimTaskInput, call: ProjectCall): Promise<ClaimAnswer> {
    const { agent_name, task_id, wait = 0 } = input;
    let wanted: ReserveRequest | undefined;
    // For the next task, any end of a reservation may free one. A grant can only close a cycle.
    const concerns = (event: Logged): boolean =>
      mayMatter(event, wanted?.patterns ?? []) ||
      (!task_id && !/\.(granted|renewed)$/.test(event.type));
    return this.waiting.write<ClaimAnswer>(call, {
      seconds: wait,
      interest: {
        topics: [
          TASKS_TOPIC,
          RESERVATIONS_TOPIC,
          task_id ? ENDINGS_TOPIC : sessionTopic(agent_name),
        ],
        concerns,
      },
      needs: task_id === undefined ? [] : [taskWithPast(task_id)],
      attempt: async (tx, which) => {
        const outcome = await claim(tx, input, which, wanted?.task_id, this.refusals);
        wanted = isAnswered(outcome) ? undefined : outcome.wanted;
        return outcome;
      },
      delayOf: async (place) =>
        task_id ? 0 : this.delayOfNext(call.project.id, agent_name, place, wanted),
      cancellation,
    });
  }

  /** For a claim that names no task. It tries if one is ready, or if it should stand in line for another. */
  private async delayOfNext(
    projectId: number,
    name: string,
    place: WaiterKey | undefined,
    wanted: ReserveRequest | undefined,
  ): Promise<number> {
    const { lookup, key } = agentNamed(name);
    const claimer = (await lookup.load(this.database, [key], projectId))[0]!;
    const search = searchFor(claimer, place && { id: place.id, task_id: wanted?.task_id });
    const [{ ready, isContested }, { next, has_choice, has_rival }] = await together([
      findReady(this.database, projectId, search, 1),
      findAwaitable(this.database, projectId, search),
    ]);
    const hasChanged = next?.id !== wanted?.task_id || (wanted && has_choice !== wanted.has_choice);
    if (claimer.state !== 'started' || ready.length > 0 || hasChanged) return 0;
    const outOfLine = has_rival ? RIVAL_LOOK_MS : Infinity;
    const inLine = place && wanted ? await this.reviews.delayOf(place, wanted.patterns) : outOfLine;
    return Math.min(inLine, isContested ? GIVE_WAY_MS : Infinity);
  }
}
