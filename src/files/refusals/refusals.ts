import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { entry, groupBy, unique } from '../../common/collections.js';
import { nameKey } from '../../common/text.js';
import { Log } from '../../core/log.js';
import { LIMITS } from '../../protocol/limits.js';
import { Chore } from '../../store/chore.js';
import { Database } from '../../store/database.js';
import { runAll, type Queryable } from '../../store/sql.js';
import type { FoundConflict } from '../conflicts/conflicts.rules.js';
import { saveRefusals, type NewRefusal } from './refusals.queries.js';

type Attempt = Pick<NewRefusal, 'agent_name' | 'kind' | 'exclusive'>;

/** Each holder's first goes before anyone's second, as the list is cut. */
function keptOf(conflicts: FoundConflict[]): FoundConflict[] {
  const byHolder = [...groupBy(conflicts, ({ reservation }) => reservation.agent_name).values()];
  const firsts = byHolder.map(([first]) => first!);
  return unique([...firsts, ...conflicts]).slice(0, LIMITS.refusalsPerCall);
}

/** Who was lately turned away from files. It is gathered in memory, so it costs a call nothing. */
@Injectable()
export class Refusals implements BeforeApplicationShutdown {
  private readonly unsaved = new Map<number, Map<string, NewRefusal>>();
  private readonly chore: Chore;

  constructor(
    private readonly database: Database,
    private readonly log: Log,
  ) {
    this.chore = new Chore('Saving refusals', log);
  }

  note(
    projectId: number,
    { agent_name: name, ...attempt }: Attempt,
    conflicts: FoundConflict[],
  ): void {
    const agent_name = nameKey(name);
    const noted_at = performance.now();
    for (const { path, reservation } of keptOf(conflicts)) {
      const { id: reservation_id, agent_name: holder, path: held_path } = reservation;
      const kept = entry(this.unsaved, projectId, () => new Map<string, NewRefusal>());
      const key = `${agent_name} ${reservation_id} ${path}`;
      kept.delete(key);
      kept.set(key, { ...attempt, agent_name, path, reservation_id, holder, held_path, noted_at });
      if (kept.size > LIMITS.refusalsPerProject) kept.delete(kept.keys().next().value!);
    }
  }

  /** As with presence, a read that is asked right after it sees what it saved. */
  flush(projectId: number): Promise<void> {
    return this.log.background('Saving refusals', () => this.save(this.database, projectId));
  }

  @Interval(250)
  tick(): void {
    for (const projectId of this.unsaved.keys())
      void this.chore.run(projectId, () => this.save(this.database.apart, projectId));
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all([...this.unsaved.keys()].map((projectId) => this.flush(projectId)));
  }

  /** They stay until they are saved, so that a flush also covers those that are on their way. */
  private async save(db: Queryable, projectId: number): Promise<void> {
    const kept = this.unsaved.get(projectId);
    if (!kept) return;
    const saved = new Map(kept);
    await runAll(db, saveRefusals(projectId, [...saved.values()]));
    for (const [key, refusal] of saved) if (kept.get(key) === refusal) kept.delete(key);
    if (this.unsaved.get(projectId)?.size === 0) this.unsaved.delete(projectId);
  }
}
