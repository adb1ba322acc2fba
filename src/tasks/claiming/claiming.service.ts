import { Injectable } from '@nestjs/common';
import { sessionTopic } from '../../agents/agents.events.js';
import { agentNamed } from '../../agents/agents.lookups.js';
import { activation, requireAgent } from '../../agents/roster.js';
import { Operation } from '../../core/operation.js';
import { RESERVATIONS_TOPIC } from '../../files/files.events.js';
import { Refusals } from '../../files/refusals/refusals.js';
import { isUnavailable, Problem, revocationOf, unavailable } from '../../protocol/problem.js';
import type { ProjectCall } from '../../store/call.js';
import { ChangeFeed } from '../../store/change-feed.js';
import { Database } from '../../store/database.js';
import type { Subscription } from '../../store/subscription.js';
import type { Transaction } from '../../store/transaction.js';
import { Writer } from '../../store/writer.js';
import { ClaimAnswer } from '../tasks.answers.js';
import { TASKS_TOPIC } from '../tasks.events.js';
import { ClaimTaskInput } from '../tasks.inputs.js';
import { taskNumbered } from '../tasks.queries.js';
import { ClaimAttempt, isAnswered, searchFor, type NotReady } from './claim-attempt.js';
import { taskUnavailable } from './claiming.rules.js';
import { findReady } from './obstacles.js';

/** No event tells that a waiter has left the line. */
const LOOK_MS = 2000;

const cancellation = (signal: AbortSignal): Problem =>
  revocationOf(signal) ??
  new Problem('task_unavailable', 'The wait was cancelled. Nothing was claimed.');

interface Try {
  isFirst: boolean;
  isLast: boolean;
}

async function claim(
  tx: Transaction,
  input: ClaimTaskInput,
  { isFirst, isLast }: Try,
  refusals: Refusals,
): Promise<ClaimAnswer | NotReady> {
  const { task_id, wait } = input;
  const claimer = await requireAgent(tx, input.agent_name);
  // A call that outlives its session must not bring that back to life.
  if (!isFirst && claimer.state !== 'started')
    throw new Problem(
      'task_unavailable',
      'Your session ended while you were waiting. Nothing was claimed.',
      {
        hint: 'Start the session again, then claim.',
      },
    );
  tx.record(activation(claimer));
  const attempt = new ClaimAttempt(tx, claimer);
  const outcome = await (task_id === undefined ? attempt.next() : attempt.named(task_id));
  const timing = wait !== undefined && { timed_out: !isAnswered(outcome) };
  if (isAnswered(outcome)) return { ...outcome, ...timing };
  if (!isLast) return outcome;
  if (task_id === undefined) return { task: null, reservations: [], ...timing };
  const refused = { agent_name: claimer.name, kind: 'claim', exclusive: true } as const;
  refusals.note(tx.projectId, refused, outcome.conflicts ?? []);
  throw taskUnavailable(
    task_id,
    `is not ready. ${outcome.why}`,
    'Repeat with wait, or leave task_id out for the next task that is ready.',
  );
}

@Injectable()
export class ClaimingService {
  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
    private readonly feed: ChangeFeed,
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
  async claimTask(input: ClaimTaskInput, call: ProjectCall): Promise<ClaimAnswer> {
    if (!input.wait)
      return (await this.attempt(input, call, { isFirst: true, isLast: true })) as ClaimAnswer;
    const deadline = performance.now() + input.wait * 1000;
    const subscription = this.feed.subscribe(call, {
      topics: [TASKS_TOPIC, RESERVATIONS_TOPIC, sessionTopic(input.agent_name)],
      concerns: ({ type }) => type !== 'reservation.granted' && type !== 'reservation.renewed',
    });
    try {
      for (let isFirst = true; ; isFirst = false) {
        const isLast = performance.now() >= deadline;
        const outcome = await this.attempt(input, call, { isFirst, isLast });
        if (isAnswered(outcome)) return outcome;
        await this.untilDue(input, call, subscription, deadline);
      }
    } finally {
      subscription.close();
    }
  }

  private async untilDue(
    input: ClaimTaskInput,
    call: ProjectCall,
    subscription: Subscription,
    deadline: number,
  ): Promise<void> {
    for (let isDue = false; !isDue;) {
      if (!this.feed.closing)
        await subscription.sleep(Math.min(LOOK_MS, deadline - performance.now()));
      if (call.signal.aborted) throw cancellation(call.signal);
      if (this.feed.closing) throw unavailable('This instance is stopping. Nothing was claimed.');
      if (performance.now() >= deadline) return;
      isDue = await this.mayGetAnswer(input, call.project.id).catch((error: unknown) => {
        // It sits out an outage.
        if (isUnavailable(error)) return false;
        throw error;
      });
    }
  }

  /** It looks without the lock, so that of many waiting workers only those with a chance take that. */
  private async mayGetAnswer(
    { agent_name, task_id }: ClaimTaskInput,
    projectId: number,
  ): Promise<boolean> {
    const { lookup, key } = agentNamed(agent_name);
    const claimer = (await lookup.load(this.database, [key], projectId))[0]!;
    if (task_id !== undefined || claimer.state !== 'started') return true;
    return (await findReady(this.database, projectId, searchFor(claimer), 1)).length > 0;
  }

  private attempt(
    input: ClaimTaskInput,
    call: ProjectCall,
    which: Try,
  ): Promise<ClaimAnswer | NotReady> {
    return this.writer.write(
      call,
      (tx) => {
        if (!which.isFirst && call.signal.aborted) throw cancellation(call.signal);
        return claim(tx, input, which, this.refusals);
      },
      {
        needs: input.task_id === undefined ? [] : [taskNumbered(input.task_id)],
        isFinal: isAnswered,
      },
    );
  }
}
