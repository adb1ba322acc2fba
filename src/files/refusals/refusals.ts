import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { groupBy, unique } from '../../common/collections.js';
import { nameKey } from '../../common/text.js';
import { Log } from '../../core/log.js';
import { LIMITS } from '../../protocol/limits.js';
import { Database } from '../../store/database.js';
import { runAll } from '../../store/sql.js';
import { WriteBehind } from '../../store/write-behind.js';
import type { FoundConflict } from '../conflicts/conflicts.rules.js';
import { saveRefusals, type NewRefusal } from './refusals.queries.js';

type Attempt = Pick<NewRefusal, 'agent_name' | 'kind' | 'exclusive'>;

/** Each holder's first goes before anyone's second, as the list is cut. */
function keptOf(conflicts: FoundConflict[]): FoundConflict[] {
  const byHolder = [...groupBy(conflicts, ({ reservation }) => reservation.agent_name).values()];
  const firsts = byHolder.map(([first]) => first!);
  return unique([...firsts, ...conflicts]).slice(0, LIMITS.refusalsPerCall);
}

/** Who was lately turned away from files. */
@Injectable()
export class Refusals implements BeforeApplicationShutdown {
  private readonly noted: WriteBehind<NewRefusal>;

  constructor(database: Database, log: Log) {
    this.noted = new WriteBehind(
      database,
      log,
      (db, byProject) =>
        runAll(
          db,
          byProject.flatMap((each) => saveRefusals(...each)),
        ),
      LIMITS.refusalsPerProject,
    );
  }

  note(
    projectId: number,
    { agent_name: name, ...attempt }: Attempt,
    conflicts: FoundConflict[],
  ): void {
    const [agent_name, noted_at] = [nameKey(name), performance.now()];
    for (const { path, reservation } of keptOf(conflicts)) {
      const { id: reservation_id, agent_name: holder, path: held_path } = reservation;
      const refusal = { ...attempt, agent_name, path, reservation_id, holder, held_path, noted_at };
      this.noted.note(projectId, `${agent_name} ${reservation_id} ${path}`, refusal);
    }
  }

  flush(projectId: number): Promise<void> {
    return this.noted.flush(projectId);
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.noted.close();
  }
}
