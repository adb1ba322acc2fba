import { Injectable } from '@nestjs/common';
import { Operation } from '../../core/operation.js';
import { projectsProjection } from '../../projects/projects.projection.js';
import { listOwnNames, lockedProjectsNamed, titleOf } from '../../projects/projects.queries.js';
import type { ProjectCall } from '../../store/call.js';
import { together } from '../../store/together.js';
import { Writer } from '../../store/writer.js';
import { RenameAnswer } from '../undoing.answers.js';
import { RenameInput } from '../undoing.inputs.js';
import { rename } from './renaming.rules.js';

@Injectable()
export class RenamingService {
  constructor(private readonly writer: Writer) {}

  @Operation({
    name: 'rename_project',
    route: 'POST /api/admin/rename',
    description:
      'Give a project a new name. It still answers to its other names and folders, unless it is to forget them.',
    access: 'admin',
    input: RenameInput,
    answer: RenameAnswer,
  })
  renameProject(input: RenameInput, call: ProjectCall): Promise<RenameAnswer> {
    const locked = lockedProjectsNamed(input.name);
    return this.writer.write(
      call,
      async (tx) => {
        const [reached = [], title, own] = await together([
          tx.find(locked),
          tx.find(titleOf(tx.projectId)),
          listOwnNames(tx.reading(projectsProjection), tx.projectId),
        ]);
        const names = { title: title!, own: own.map(({ name }) => name), reached };
        const { events, answer } = rename(names, input);
        tx.record(events);
        return answer;
      },
      { needs: [locked] },
    );
  }
}
