import { Injectable } from '@nestjs/common';
import { agentsProjection } from '../../agents/agents.projection.js';
import { spellingOfFilter } from '../../agents/roster.js';
import { Operation } from '../../core/operation.js';
import { isUnavailable } from '../../protocol/problem.js';
import type { ProjectCall } from '../../store/call.js';
import { Database } from '../../store/database.js';
import type { Queryable } from '../../store/sql.js';
import { together } from '../../store/together.js';
import { Writer } from '../../store/writer.js';
import { CheckAnswer } from '../files.answers.js';
import { CheckInput } from '../files.inputs.js';
import { readPaths } from '../patterns/path-reader.js';
import { turnedBack } from '../reservations/history.queries.js';
import { findNearbyReservations } from '../reservations/nearby.queries.js';
import { reservationsProjection } from '../reservations/reservations.projection.js';
import { conflictsOf } from './conflicts.rules.js';
import { describeConflicts } from './describe-conflicts.js';

@Injectable()
export class CheckService {
  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
  ) {}

  @Operation({
    name: 'check_files',
    route: 'POST /api/files/check',
    description: 'Ask which reservations a reserve would conflict with. It changes nothing.',
    access: 'read',
    actor: 'agent_name',
    input: CheckInput,
    answer: CheckAnswer,
  })
  async checkFiles(
    { agent_name, paths, files, exclusive, literal, ms_ago }: CheckInput,
    call: ProjectCall,
  ): Promise<CheckAnswer> {
    const projectId = call.project.id;
    const patterns = await readPaths(paths, call, { literal, files });
    const check = async (db: Queryable): Promise<CheckAnswer> => {
      const [spelling, nearby] = await together([
        spellingOfFilter(db, projectId, agent_name, 'agent_name'),
        findNearbyReservations(db, projectId, patterns, 'live'),
      ]);
      const request = { agent_name: spelling, exclusive, patterns, isEdit: literal };
      const held = await turnedBack(db, projectId, nearby, ms_ago);
      return describeConflicts(db, projectId, conflictsOf(request, held));
    };
    // Only storing the answer for an idempotency key needs the project's lock.
    if (!call.retry || call.principal.readOnly) return check(this.database);
    return this.writer
      .write(call, (tx) => check(tx.reading(agentsProjection, reservationsProjection)))
      .catch((error: unknown) => {
        // It is a read, and goes on while the database refuses writes.
        if (isUnavailable(error)) return check(this.database);
        throw error;
      });
  }
}
