import { Injectable } from '@nestjs/common';
import { agentNamed } from '../../agents/agents.lookups.js';
import { spelled } from '../../agents/agents.queries.js';
import { Operation } from '../../core/operation.js';
import { analysisBytes, prepareLetter } from '../../mail/letter.js';
import { threadNeeds } from '../../mail/sending.js';
import type { ProjectCall } from '../../store/call.js';
import { Database } from '../../store/database.js';
import { Writer } from '../../store/writer.js';
import { HandoffAnswer } from '../files.answers.js';
import { HandoffInput } from '../files.inputs.js';
import { readPaths } from '../patterns/path-reader.js';
import { listLivePaths } from '../reservations/reservations.queries.js';
import { handOff, isDone, type Unprepared } from './handoff-attempt.js';
import { handoffBody } from './handoff.rules.js';

/** Reservations that keep changing must not put a handoff off for ever. */
const MOST_TRIES = 3;

@Injectable()
export class HandoffService {
  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
  ) {}

  @Operation({
    name: 'handoff_files',
    route: 'POST /api/files/handoff',
    description:
      'Give your reservations to another agent and mail it the context, in one step, so that nobody gets between. Commit first, and give branch and commit.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: HandoffInput,
    answer: HandoffAnswer,
  })
  async handoffFiles(input: HandoffInput, call: ProjectCall): Promise<HandoffAnswer> {
    const patterns = input.paths && (await readPaths(input.paths, call));
    // The message lists the reservations, which are certain only under the lock. If it turns out other
    // than expected, it is prepared anew, outside the lock again.
    const { id } = call.project;
    const expected =
      patterns ??
      (await listLivePaths(this.database.large.lists, id, undefined, {
        agentName: spelled(id, input.agent_name),
      }));
    let body_md = handoffBody(
      input,
      expected.map(({ path }) => path),
    );
    const needs = [agentNamed(input.to), ...threadNeeds(input.thread_id)];
    for (let tries = 1; ; tries++) {
      const letter = prepareLetter(id, input.subject, body_md);
      const outcome: HandoffAnswer | Unprepared = await this.writer.write(
        call,
        (tx) => handOff(tx, { input, patterns, letter, isLastTry: tries === MOST_TRIES }),
        { needs, bytes: analysisBytes(letter), isFinal: isDone },
      );
      if (isDone(outcome)) return outcome;
      ({ body_md } = outcome);
    }
  }
}
