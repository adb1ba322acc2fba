import { Injectable } from '@nestjs/common';
import { actAs } from '../agents/roster.js';
import { Operation, type ProjectCall } from '../core/operation.js';
import { unreadCount } from '../mail/post.js';
import { Writer } from '../store/writer.js';
import { ForceReleaseAnswer, ReleaseAnswer, RenewAnswer } from './files.answers.js';
import { ForceReleaseInput, ReleaseInput, RenewInput } from './files.inputs.js';
import { carryOut, liveHolds, selectOwnHolds } from './holds.js';
import { PathReader } from './path-reader.js';
import { forceRelease, release } from './releasing.rules.js';
import { holdsIn, renew } from './reserving.rules.js';
import { inSteps } from './steps.js';

@Injectable()
export class HoldingService {
  constructor(
    private readonly writer: Writer,
    private readonly paths: PathReader,
  ) {}

  @Operation({
    name: 'release_files',
    route: 'POST /api/files/release',
    description:
      'Release your holds, so that others can have the files. To pass them to one agent, use handoff_files.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: ReleaseInput,
    answer: ReleaseAnswer,
  })
  async release(input: ReleaseInput, call: ProjectCall): Promise<ReleaseAnswer> {
    const patterns = input.paths && (await this.paths.read(input.paths, call));
    return inSteps(this.writer, call, async (tx, afterId) => {
      const agentName = await actAs(tx, input.agent_name);
      const [{ holds, not_held, has_more }, unread] = await Promise.all([
        selectOwnHolds(tx, agentName, patterns, afterId),
        unreadCount(tx, agentName),
      ]);
      tx.record(release(holds, agentName, 'requested'));
      return { holds, has_more, answer: (released) => ({ released, not_held, unread }) };
    });
  }

  @Operation({
    name: 'renew_files',
    route: 'POST /api/files/renew',
    description:
      'Set your holds to end ttl_seconds from now. One that has expired must be reserved again.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: RenewInput,
    answer: RenewAnswer,
  })
  async renew(input: RenewInput, call: ProjectCall): Promise<RenewAnswer> {
    const patterns = input.paths && (await this.paths.read(input.paths, call));
    return inSteps(this.writer, call, async (tx, afterId) => {
      const { holds, not_held, has_more } = await selectOwnHolds(
        tx,
        await actAs(tx, input.agent_name),
        patterns,
        afterId,
      );
      const events = renew(holds, input.ttl_seconds, tx.now);
      tx.record(events);
      return {
        holds: holdsIn(events),
        has_more,
        answer: (reservations) => ({ reservations, not_held }),
      };
    });
  }

  @Operation({
    name: 'force_release_files',
    route: 'POST /api/files/force-release',
    description:
      "End another agent's holds. Only for one that has crashed or gone silent: check holder_last_active_at and mail it first. It is told who did this and why.",
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: ForceReleaseInput,
    answer: ForceReleaseAnswer,
  })
  forceRelease(input: ForceReleaseInput, call: ProjectCall): Promise<ForceReleaseAnswer> {
    return this.writer.write(call, async (tx) => {
      const by = await actAs(tx, input.agent_name);
      const released = await liveHolds(tx, { ids: input.reservation_ids });
      carryOut(tx, forceRelease(released, by, input.reason));
      return { released };
    });
  }
}
