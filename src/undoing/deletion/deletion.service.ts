import { Injectable } from '@nestjs/common';
import { Authenticator } from '../../access/authenticator.js';
import { Token } from '../../access/tokens.entities.js';
import { quote } from '../../common/text.js';
import { Operation } from '../../core/operation.js';
import { projectsProjection } from '../../projects/projects.projection.js';
import { titleOf } from '../../projects/projects.queries.js';
import { invalidField } from '../../protocol/problem.js';
import type { ProjectCall } from '../../store/call.js';
import { ChangeFeed } from '../../store/change-feed.js';
import { deleteProjectHead, readLastSeq } from '../../store/project-head.js';
import { insertRows, tableOf } from '../../store/tables.js';
import { Writer } from '../../store/writer.js';
import { DeleteAnswer } from '../undoing.answers.js';
import { DeleteInput } from '../undoing.inputs.js';
import { Deletion } from './deletion.entities.js';
import { deleteRowsOf } from './deletion.queries.js';
import { PurgeScheduler } from './purge.scheduler.js';

@Injectable()
export class DeletionService {
  constructor(
    private readonly writer: Writer,
    private readonly feed: ChangeFeed,
    private readonly authenticator: Authenticator,
    private readonly purging: PurgeScheduler,
  ) {}

  @Operation({
    name: 'delete_project',
    route: 'POST /api/admin/delete',
    description: 'Delete all of a project, with its tokens. It cannot be undone: export it first.',
    access: 'admin',
    input: DeleteInput,
    answer: DeleteAnswer,
  })
  async deleteProject({ confirm }: DeleteInput, { project }: ProjectCall): Promise<DeleteAnswer> {
    const { id } = project;
    // Without its names and its head no call reaches it, and the rest can go at leisure.
    const answer = await this.writer.alone(id, async (tx, db) => {
      const { name } = (await tx.find(titleOf(id)))!;
      if (confirm !== name)
        throw invalidField(
          'confirm',
          `This project's name is ${quote(name)}, not ${quote(confirm)}. Nothing was deleted.`,
          'If that is the project to delete, give its name as confirm.',
        );
      tx.effect(
        ...[...projectsProjection.tables, Token].map((table) => deleteRowsOf(id, table)),
        ...insertRows(tableOf(Deletion), [{ project_id: id }]),
        deleteProjectHead(id),
      );
      return { name, events: await readLastSeq(db, id) };
    });
    this.authenticator.forget();
    void this.feed.poll();
    await this.purging.purge(id);
    return answer;
  }
}
