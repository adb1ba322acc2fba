import { Injectable } from '@nestjs/common';
import { ProjectInput } from '../core/common.inputs.js';
import { Operation } from '../core/operation.js';
import type { ProjectCall } from '../store/call.js';
import { Replayer } from '../store/replay/replayer.js';
import { ReplayAnswer, VerifyAnswer } from './events.answers.js';

@Injectable()
export class ReplayService {
  constructor(private readonly replayer: Replayer) {}

  @Operation({
    name: 'verify_project',
    route: 'POST /api/admin/verify',
    description: 'Compare the read models with a fresh replay of the log. It changes nothing.',
    access: 'admin',
    input: ProjectInput,
    answer: VerifyAnswer,
  })
  async verifyProject(_input: ProjectInput, { project }: ProjectCall): Promise<VerifyAnswer> {
    const differences = await this.replayer.verify(project.id);
    return { ok: differences.length === 0, differences };
  }

  @Operation({
    name: 'rebuild_project',
    route: 'POST /api/admin/rebuild',
    description:
      "Make the read models equal to a replay of the log. The project's writes wait for the last part.",
    access: 'admin',
    input: ProjectInput,
    answer: ReplayAnswer,
  })
  async rebuildProject(_input: ProjectInput, { project }: ProjectCall): Promise<ReplayAnswer> {
    return { events: await this.replayer.rebuild(project.id) };
  }
}
