import { Injectable } from '@nestjs/common';
import { actAs } from '../../agents/roster.js';
import { Operation } from '../../core/operation.js';
import { unreadCount } from '../../mail/sending.js';
import type { ProjectCall } from '../../store/call.js';
import { together } from '../../store/together.js';
import { Writer } from '../../store/writer.js';
import { ForceReleaseAnswer, ReleaseAnswer, RenewAnswer } from '../files.answers.js';
import { ForceReleaseInput, ReleaseInput, RenewInput } from '../files.inputs.js';
import { readPaths } from '../patterns/path-reader.js';
import {
  liveReservations,
  recordDecision,
  selectOwnReservations,
} from '../reservations/reservations.js';
import { renew, reservationsIn } from '../reserving/reserving.rules.js';
import { queuedBy } from '../waiting/queue.rules.js';
import { readLine, removeWaiter } from '../waiting/waiters.queries.js';
import {
  endOfTurn,
  forceRelease,
  release,
  requireHolder,
  whatToRelease,
} from './releasing.rules.js';
import { inSteps } from './steps.js';

@Injectable()
export class ReleasingService {
  constructor(private readonly writer: Writer) {}

  @Operation({
    name: 'release_files',
    route: 'POST /api/files/release',
    description:
      'Release your reservations, and your places in the queue, so that others can have the files. To pass them to one agent, use handoff_files.',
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
      const [own, line, unread] = await together([
        selectOwnReservations(tx, agentName, patterns, afterId),
        readLine(tx.reading(), tx.projectId),
        unreadCount(tx, agentName),
      ]);
      const { reservations, places, rest } = input.turn_only
        ? endOfTurn(own)
        : whatToRelease(own, queuedBy(agentName, line), patterns);
      tx.record(release(reservations, agentName, 'requested'));
      if (!own.has_more)
        tx.effect(...places.map(({ id }) => removeWaiter({ project_id: tx.projectId, id })));
      return {
        reservations,
        has_more: own.has_more,
        lastId: own.reservations.at(-1)?.id,
        answer: (released) => ({ released, ...rest, unread }),
      };
    });
  }

  @Operation({
    name: 'renew_files',
    route: 'POST /api/files/renew',
    description:
      'Set your reservations to end ttl_seconds from now; without it, none is shortened. One that has expired must be reserved again.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: RenewInput,
    answer: RenewAnswer,
  })
  async renewFiles(input: RenewInput, call: ProjectCall): Promise<RenewAnswer> {
    const patterns = input.paths && (await readPaths(input.paths, call));
    const term = { ttl_seconds: input.ttl_seconds, mayShorten: call.gave('ttl_seconds') };
    return inSteps(this.writer, call, async (tx, afterId) => {
      const { reservations, not_held, has_more } = await selectOwnReservations(
        tx,
        await actAs(tx, input.agent_name),
        patterns,
        afterId,
      );
      const events = renew(reservations, term, tx.now);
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
      requireHolder(released, input.holder);
      recordDecision(tx, forceRelease(released, by, input.reason));
      return { released };
    });
  }
}
