import { Injectable } from '@nestjs/common';
import { sessionTopic } from '../../agents/agents.events.js';
import type { Logged } from '../../core/events.js';
import { Operation } from '../../core/operation.js';
import {
  invalidField,
  isUnavailable,
  Problem,
  revocationOf,
  unavailable,
} from '../../protocol/problem.js';
import type { ProjectCall } from '../../store/call.js';
import { ChangeFeed, OUTAGE_RETRY_MS } from '../../store/change-feed.js';
import type { Interest, Subscription } from '../../store/subscription.js';
import { Writer } from '../../store/writer.js';
import { ReserveAnswer, type Conflict } from '../files.answers.js';
import { RESERVATIONS_TOPIC, type ReservationEvent } from '../files.events.js';
import { ReserveInput } from '../files.inputs.js';
import { mayOverlap } from '../patterns/overlap.js';
import { readPaths } from '../patterns/path-reader.js';
import { bytesOf, patternOf } from '../patterns/pattern.js';
import { Refusals } from '../refusals/refusals.js';
import { LineReviews } from '../waiting/line-reviews.js';
import { QueueScheduler } from '../waiting/queue.scheduler.js';
import { WaiterLeases } from '../waiting/waiter-leases.js';
import type { WaiterKey } from '../waiting/waiters.queries.js';
import { isAnswered, ReserveAttempt, type NotYet } from './reserve-attempt.js';
import type { ReserveRequest } from './reserving.rules.js';

/** Longer than a dead waiter's lease, so giving way to one ends by itself. */
const LONGEST_GIVE_WAY_MS = 8000;

const cancellation = (signal: AbortSignal): Problem =>
  revocationOf(signal) ??
  new Problem(
    'reservation_conflict',
    'The wait was cancelled before the paths came free. Nothing was reserved.',
    { hint: 'To wait, keep both directions of the connection open until the answer comes.' },
  );

function interestOf({ agent_name, patterns }: ReserveRequest): Interest {
  const concerns = (event: Logged): boolean => {
    if (event.type === 'session.ended') return true;
    const held = patternOf((event as ReservationEvent).data.reservation);
    return patterns.some((pattern) => mayOverlap(pattern, held));
  };
  return { topics: [RESERVATIONS_TOPIC, sessionTopic(agent_name)], concerns };
}

interface Waiting {
  call: ProjectCall;
  request: ReserveRequest;
  subscription: Subscription;
  /** Absent for a reserve without `wait`, which takes no place in line. */
  place?: WaiterKey;
}

@Injectable()
export class ReservingService {
  constructor(
    private readonly writer: Writer,
    private readonly feed: ChangeFeed,
    private readonly leases: WaiterLeases,
    private readonly reviews: LineReviews,
    private readonly queues: QueueScheduler,
    private readonly refusals: Refusals,
  ) {}

  @Operation({
    name: 'reserve_files',
    route: 'POST /api/files/reserve',
    description:
      'Reserve files before you edit them: all of the paths or none. A refusal names the holder; mail them, or repeat with wait or queue. Release when your work is merged.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: ReserveInput,
    answer: ReserveAnswer,
  })
  async reserveFiles(input: ReserveInput, call: ProjectCall): Promise<ReserveAnswer> {
    if (input.queue && input.turn_scope)
      throw invalidField(
        'turn_scope',
        'A queued place outlasts a turn, so it has no turn_scope.',
        'Leave out one of the two.',
      );
    const patterns = await readPaths(input.paths, call, { files: input.files });
    const request = { ...input, patterns, mayShorten: call.gave('ttl_seconds') };
    try {
      const outcome = input.wait ? undefined : await this.attempt(request, call, false);
      return outcome && isAnswered(outcome)
        ? outcome
        : await this.waitForTurn(request, call, input.wait ?? 0);
    } catch (error) {
      const conflicts = error instanceof Problem && (error.extras.conflicts as Conflict[]);
      const { agent_name, exclusive } = input;
      if (conflicts)
        this.refusals.note(call.project.id, { agent_name, kind: 'reserve', exclusive }, conflicts);
      throw error;
    }
  }

  private async waitForTurn(
    request: ReserveRequest,
    call: ProjectCall,
    seconds: number,
  ): Promise<ReserveAnswer> {
    const deadline = performance.now() + seconds * 1000;
    const subscription = this.feed.subscribe(call, interestOf(request));
    let place: WaiterKey | undefined;
    try {
      for (;;) {
        const left = deadline - performance.now();
        const outcome = await this.attempt(request, call, left > 0, place).catch(
          (error: unknown): NotYet => {
            // Once in line, a waiter sits out an outage.
            if (isUnavailable(error) && place && left > 0)
              return { waiterId: place.id, retryInMs: OUTAGE_RETRY_MS };
            throw error;
          },
        );
        if (isAnswered(outcome)) return outcome;
        if (outcome.waiterId !== undefined) {
          place = { project_id: call.project.id, id: outcome.waiterId };
          this.leases.add(place, subscription.wake);
        }
        if (left < -LONGEST_GIVE_WAY_MS)
          throw unavailable('Agents that waited longer are being served.');
        // Past its time it only lets an older waiter go first, and then gets the files or the refusal.
        const until = left > 0 ? deadline : performance.now() + outcome.retryInMs;
        await this.untilDue({ call, request, subscription, place }, outcome.retryInMs, until);
      }
    } finally {
      subscription.close();
      if (place) await this.leases.remove(place);
    }
  }

  /** Sleeps until a try could succeed, or the time is up. */
  private async untilDue(
    { call, request, subscription, place }: Waiting,
    delay: number,
    deadline: number,
  ): Promise<void> {
    while (delay > 0) {
      if (!this.feed.closing)
        await subscription.sleep(Math.min(delay, deadline - performance.now()));
      if (call.signal.aborted) throw cancellation(call.signal);
      if (this.feed.closing) throw unavailable('This instance is stopping. Nothing was reserved.');
      if (!place || performance.now() >= deadline) return;
      delay = await this.reviews.delayOf(place, request.patterns);
    }
  }

  private async attempt(
    request: ReserveRequest,
    call: ProjectCall,
    mayWait: boolean,
    place?: WaiterKey,
  ): Promise<ReserveAnswer | NotYet> {
    let decided: ReserveAnswer | NotYet | undefined;
    const outcome = await this.writer.write<ReserveAnswer | NotYet>(
      call,
      async (tx) => {
        if (place && call.signal.aborted) throw cancellation(call.signal);
        return (decided = await new ReserveAttempt(tx, request, place?.id).run(mayWait));
      },
      { bytes: bytesOf(request.patterns), isFinal: isAnswered },
    );
    // A grant or queueing ends its waiter's lease, but an answer that was stored for a retry does not.
    if (place && outcome === decided && isAnswered(outcome)) this.leases.forget(place);
    if (isAnswered(outcome) && outcome.queued) this.queues.serve(call.project.id);
    return outcome;
  }
}
