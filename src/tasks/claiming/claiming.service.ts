import { Injectable } from '@nestjs/common';
import { ENDINGS_TOPIC, sessionTopic } from '../../agents/agents.events.js';
import { agentNamed } from '../../agents/agents.lookups.js';
import { activation, requireAgent } from '../../agents/roster.js';
import { Operation } from '../../core/operation.js';
import type { FoundConflict } from '../../files/conflicts/conflicts.rules.js';
import { RESERVATIONS_TOPIC } from '../../files/files.events.js';
import { Refusals } from '../../files/refusals/refusals.js';
import { isAnswered, type InLine } from '../../files/reserving/taking.js';
import { LineReviews } from '../../files/waiting/line-reviews.js';
import type { WaiterKey } from '../../files/waiting/waiters.queries.js';
import { WaitingWrites, type WriteTry } from '../../files/waiting/waiting-writes.js';
import { GIVE_WAY_MS } from '../../files/waiting/who-gets-paths.rules.js';
import { Problem } from '../../protocol/problem.js';
import type { ProjectCall } from '../../store/call.js';
import { Database } from '../../store/database.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import { ClaimAnswer } from '../tasks.answers.js';
import { TASKS_TOPIC } from '../tasks.events.js';
import { ClaimTaskInput } from '../tasks.inputs.js';
import { taskNumbered } from '../tasks.queries.js';
import { patternsOf } from '../tasks.rules.js';
import { findReady, findUnawaited, searchFor } from './candidates.queries.js';
import { ClaimAttempt } from './claim-attempt.js';

const cancellation = (): Problem =>
  new Problem('task_unavailable', 'The wait was cancelled. Nothing was claimed.');

async function claim(
  tx: Transaction,
  { agent_name, task_id, wait }: ClaimTaskInput,
  which: WriteTry,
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
  const attempt = new ClaimAttempt(tx, claimer, which);
  const refused = (conflicts: FoundConflict[]): void =>
    refusals.note(tx.projectId, { agent_name, kind: 'claim', exclusive: true }, conflicts);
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
    let awaitedId: number | undefined;
    return this.waiting.write<ClaimAnswer>(call, {
      seconds: wait,
      interest: {
        topics: [
          TASKS_TOPIC,
          RESERVATIONS_TOPIC,
          task_id ? ENDINGS_TOPIC : sessionTopic(agent_name),
        ],
        // A grant frees nothing, but it can close a cycle.
        concerns: ({ type }) =>
          type !== 'reservation.renewed' && (type !== 'reservation.granted' || !!awaitedId),
      },
      needs: task_id === undefined ? [] : [taskNumbered(task_id)],
      attempt: async (tx, which) => {
        const outcome = await claim(tx, input, which, this.refusals);
        awaitedId = isAnswered(outcome) ? undefined : outcome.taskId;
        return outcome;
      },
      delayOf: async (place) =>
        task_id ? 0 : this.delayOfNext(call.project.id, agent_name, place, awaitedId),
      cancellation,
    });
  }

  /** For a claim that names no task. It tries if one is ready, or if it should stand in line for another. */
  private async delayOfNext(
    projectId: number,
    name: string,
    place: WaiterKey | undefined,
    awaitedId: number | undefined,
  ): Promise<number> {
    const { lookup, key } = agentNamed(name);
    const claimer = (await lookup.load(this.database, [key], projectId))[0]!;
    const search = searchFor(claimer, place?.id);
    const [{ ready, isContested }, next] = await together([
      findReady(this.database, projectId, search, 1),
      findUnawaited(this.database, projectId, search),
    ]);
    if (claimer.state !== 'started' || ready.length > 0 || next?.id !== awaitedId) return 0;
    const inLine = place && next ? await this.reviews.delayOf(place, patternsOf(next)) : Infinity;
    return Math.min(inLine, isContested ? GIVE_WAY_MS : Infinity);
  }
}
