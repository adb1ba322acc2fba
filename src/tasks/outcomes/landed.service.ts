import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Operation } from '../../core/operation.js';
import type { ProjectCall } from '../../store/call.js';
import { Writer } from '../../store/writer.js';
import { LandedAnswer } from '../tasks.answers.js';
import type { TaskEvent } from '../tasks.events.js';
import { LandedInput } from '../tasks.inputs.js';
import { tasksProjection } from '../tasks.projection.js';
import { listUnlanded } from './outcomes.queries.js';

@Injectable()
export class LandedService {
  constructor(private readonly writer: Writer) {}

  @Operation({
    name: 'report_landed',
    route: 'POST /api/tasks/landed',
    description:
      'Say that a checkout has seen the work of these tasks in the target. It sets their landed_at.',
    access: 'write',
    actor: 'agent_name',
    isUnattended: true,
    input: LandedInput,
    answer: LandedAnswer,
  })
  reportLanded({ tasks, landed_in }: LandedInput, call: ProjectCall): Promise<LandedAnswer> {
    return this.writer.write(call, async (tx) => {
      const unlanded = await listUnlanded(tx.reading(tasksProjection), tx.projectId);
      const task_ids = unlanded
        .filter((stored) => tasks.some((seen) => isDeepStrictEqual(seen, { ...stored })))
        .map(({ task_id }) => task_id);
      tx.record(
        task_ids.map((task_id): TaskEvent => ({
          type: 'task.landed',
          agent_name: null,
          data: { task_id, landed_in },
        })),
      );
      return { task_ids };
    });
  }
}
