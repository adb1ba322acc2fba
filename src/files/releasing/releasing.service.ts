import { Injectable } from '@nestjs/common';
import { actAs } from '../../agents/roster.js';
import { Operation } from '../../core/operation.js';
import type { ProjectCall } from '../../store/call.js';
import { together } from '../../core/together.js';
import { unreadCount } from '../../mail/sending.js';
import { Writer } from '../../store/writer.js';
import { ForceReleaseAnswer, ReleaseAnswer, RenewAnswer } from '../files.answers.js';
import { ForceReleaseInput, ReleaseInput, RenewInput } from '../files.inputs.js';
import {
  recordDecision,
  liveReservations,
  selectOwnReservations,
} from '../reservations/reservations.js';
import { readPaths } from '../patterns/path-reader.js';
import { forceRelease, release } from './releasing.rules.js';
import { reservationsIn, renew } from '../reserving/reserving.rules.js';
import { inSteps } from './steps.js';

@Injectable()
export class ReleasingService {
  constructor(private readonly writer: Writer) {}

  @Operation({
    name: 'release_files',
    route: 'POST /api/files/release',
    description:
      'Release your reservations, so that others can have the files. To pass them to one agent, use handoff_files.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: ReleaseInput,
    answer: ReleaseAnswer,
  })
  async releaseFiles(input: ReleaseInput, call: ProjectCall): Promise<ReleaseAnswer> {
    const patterns = input.paths && (await readPaths(input.paths, call));
    return inSteps(this.writer, call, async (tx, afterId) => {
      const agentName = await actAs(tx, input.agent_name);
      const [{ reservations, not_held, has_more }, unread] = await together([
        selectOwnReservations(tx, agentName, patterns, afterId),
        unreadCount(tx, agentName),
      ]);
      tx.record(release(reservations, agentName, 'requested'));
      return { reservations, has_more, answer: (released) => ({ released, not_held, unread }) };
    });
  }

  @Operation({
    name: 'renew_files',
    route: 'POST /api/files/renew',
    description:
      'Set your reservations to end ttl_seconds from now. One that has expired must be reserved again.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: RenewInput,
    answer: RenewAnswer,
  })
  async renewFiles(input: RenewInput, call: ProjectCall): Promise<RenewAnswer> {
    const patterns = input.paths && (await readPaths(input.paths, call));
    return inSteps(this.writer, call, async (tx, afterId) => {
      const { reservations, not_held, has_more } = await selectOwnReservations(
        tx,
        await actAs(tx, input.agent_name),
        patterns,
        afterId,
      );
      const events = renew(reservations, input.ttl_seconds, tx.now);
      tx.record(events);
      return {
        reservations: reservationsIn(events),
        has_more,
        answer: (reservations) => ({ reservations, not_held }),
      };
    });
  }

  @Operation({
    name: 'force_release_files',
    route: 'POST /api/files/force-release',
    description:
      "End another agent's reservations. Only for one that has crashed or gone silent: check holder_last_active_at and mail it first. It is told who did this and why.",
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: ForceReleaseInput,
    answer: ForceReleaseAnswer,
  })
  forceReleaseFiles(input: ForceReleaseInput, call: ProjectCall): Promise<ForceReleaseAnswer> {
    return this.writer.write(call, async (tx) => {
      const by = await actAs(tx, input.agent_name);
      const released = await liveReservations(tx, { ids: input.reservation_ids });
      recordDecision(tx, forceRelease(released, by, input.reason));
      return { released };
    });
  }
}
