import { Injectable } from '@nestjs/common';
import { spelled } from '../../agents/agents.queries.js';
import { spellingOf, spellingOfFilter } from '../../agents/roster.js';
import { Operation } from '../../core/operation.js';
import type { ProjectCall } from '../../store/call.js';
import { Database } from '../../store/database.js';
import { together } from '../../store/together.js';
import { conflictsWithNamed, holdersIn } from '../conflicts/conflicts.rules.js';
import { HoldersAnswer, RefusalsAnswer } from '../files.answers.js';
import { DenialInput, RefusalsInput } from '../files.inputs.js';
import { readPaths } from '../patterns/path-reader.js';
import { findNearbyReservations } from '../reservations/nearby.queries.js';
import { Refusals } from './refusals.js';
import { readRefusals } from './standing-refusals.js';

@Injectable()
export class RefusalsService {
  constructor(
    private readonly database: Database,
    private readonly refusals: Refusals,
  ) {}

  @Operation({
    name: 'list_refusals',
    route: 'GET /api/files/refusals',
    description:
      'List the reserves and claims that were refused and the edits and commits that were denied in the last hour, newest first: one for each agent, path and reservation.',
    access: 'read',
    input: RefusalsInput,
    answer: RefusalsAnswer,
  })
  async listRefusals(
    { agent_name }: RefusalsInput,
    { project: { id } }: ProjectCall,
  ): Promise<RefusalsAnswer> {
    const [, , refusals] = await together([
      this.refusals.flush(id),
      spellingOfFilter(this.database, id, agent_name, 'agent_name'),
      readRefusals(this.database, id, agent_name && spelled(id, agent_name)),
    ]);
    return { refusals };
  }

  @Operation({
    name: 'report_denial',
    route: 'POST /api/files/denial',
    description:
      "Say that a hook or the guard has denied an agent's edit or commit, so that it is listed among the refusals.",
    access: 'write',
    actor: 'agent_name',
    isUnattended: true,
    input: DenialInput,
    answer: HoldersAnswer,
  })
  async reportDenial(input: DenialInput, call: ProjectCall): Promise<HoldersAnswer> {
    const projectId = call.project.id;
    const patterns = await readPaths(input.paths, call, { literal: true });
    // It writes without the lock, which would have confirmed the project.
    const [, name, live] = await together([
      call.assumptions.confirm(),
      spellingOf(this.database, projectId, input.agent_name),
      findNearbyReservations(this.database, projectId, patterns, 'live'),
    ]);
    const conflicts = conflictsWithNamed(name, patterns, live, input.reservation_ids);
    this.refusals.note(
      projectId,
      { agent_name: name, kind: input.kind, exclusive: false },
      conflicts,
    );
    return { holders: holdersIn(conflicts) };
  }
}
