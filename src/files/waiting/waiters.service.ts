import { Injectable } from '@nestjs/common';
import { ProjectInput } from '../../core/common.inputs.js';
import { Operation } from '../../core/operation.js';
import type { ProjectCall } from '../../store/call.js';
import { Database } from '../../store/database.js';
import { WaitersAnswer } from '../files.answers.js';
import { readBlockedWaiters } from './blockers.js';

@Injectable()
export class WaitersService {
  constructor(private readonly database: Database) {}

  @Operation({
    name: 'list_waiters',
    route: 'GET /api/files/waiters',
    description:
      'List the reserves and claims that are waiting, oldest first, and the reservations that block each.',
    access: 'read',
    input: ProjectInput,
    answer: WaitersAnswer,
  })
  async listWaiters(_input: ProjectInput, { project }: ProjectCall): Promise<WaitersAnswer> {
    const line = await readBlockedWaiters(this.database, project.id);
    const waiters = line.map(
      ({
        waiter: { id, files, ttl_seconds, task_id, has_choice, ...shown },
        blockers,
        heldPaths,
      }) => ({
        ...shown,
        held_paths: heldPaths,
        ...(ttl_seconds !== null && { queued: true }),
        ...(task_id !== null && { task_id }),
        blocked_by: blockers.map(({ id: reservation_id, agent_name, path }) => ({
          reservation_id,
          agent_name,
          path,
        })),
      }),
    );
    return { waiters };
  }
}
