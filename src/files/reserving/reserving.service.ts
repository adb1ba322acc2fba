import { Injectable } from '@nestjs/common';
import { sessionTopic } from '../../agents/agents.events.js';
import { Operation } from '../../core/operation.js';
import { invalidField, Problem } from '../../protocol/problem.js';
import type { ProjectCall } from '../../store/call.js';
import { type Conflict, ReserveAnswer } from '../files.answers.js';
import { RESERVATIONS_TOPIC } from '../files.events.js';
import { ReserveInput } from '../files.inputs.js';
import { readPaths } from '../patterns/path-reader.js';
import { bytesOf, type Pattern } from '../patterns/pattern.js';
import { Refusals } from '../refusals/refusals.js';
import { LineReviews } from '../waiting/line-reviews.js';
import { WaitingWrites } from '../waiting/waiting-writes.js';
import { mayMatter } from '../waiting/who-gets-paths.rules.js';
import { listOthers } from './others.rules.js';
import { tryReserve } from './reserve-attempt.js';
import { UnmergedWork } from './unmerged-work.js';

const cancellation = (): Problem =>
  new Problem(
    'reservation_conflict',
    'The wait was cancelled before the paths came free. Nothing was reserved.',
    { hint: 'To wait, keep both directions of the connection open until the answer comes.' },
  );

@Injectable()
export class ReservingService {
  constructor(
    private readonly waiting: WaitingWrites,
    private readonly reviews: LineReviews,
    private readonly refusals: Refusals,
    private readonly unmerged: UnmergedWork,
  ) {}

  @Operation({
    name: 'reserve_files',
    route: 'POST /api/files/reserve',
    description:
      'Reserve files before you edit them: all of the paths or none. In a checkout of your own, give exclusive false and a reason; the answer says who else is there. Exclusive is for what cannot be merged. A refusal names the holder; mail them, or repeat with wait or queue. Release when your work is merged.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: ReserveInput,
    answer: ReserveAnswer,
  })
  async reserveFiles(input: ReserveInput, call: ProjectCall): Promise<ReserveAnswer> {
    if (input.turn_scope && (input.queue || input.wait))
      throw invalidField(
        'turn_scope',
        'A place in line outlasts a turn, so it has no turn_scope.',
        'Leave out one of the two.',
      );
    const patterns = await readPaths(input.paths, call, { files: input.files });
    const [answer, unmerged] = await Promise.all([
      this.reserve(input, patterns, call),
      input.exclusive ? [] : this.unmerged.find(call.project.id, input.agent_name, patterns),
    ]);
    return { ...answer, ...listOthers([...(answer.others ?? []), ...unmerged]) };
  }

  private async reserve(
    input: ReserveInput,
    patterns: Pattern[],
    call: ProjectCall,
  ): Promise<ReserveAnswer> {
    const request = { ...input, patterns, mayShorten: call.gave('ttl_seconds') };
    try {
      return await this.waiting.write<ReserveAnswer>(call, {
        seconds: input.wait ?? 0,
        interest: {
          topics: [RESERVATIONS_TOPIC, sessionTopic(input.agent_name)],
          concerns: (event) => mayMatter(event, patterns),
        },
        bytes: bytesOf(patterns),
        attempt: (tx, which) => tryReserve(tx, request, which),
        delayOf: async (place) => (place ? this.reviews.delayOf(place, patterns) : 0),
        cancellation,
      });
    } catch (error) {
      const conflicts = error instanceof Problem && (error.extras.conflicts as Conflict[]);
      const { agent_name, exclusive } = input;
      if (conflicts)
        this.refusals.note(call.project.id, { agent_name, kind: 'reserve', exclusive }, conflicts);
      throw error;
    }
  }
}
