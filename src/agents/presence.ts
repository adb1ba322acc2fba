import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { nameKey } from '../common/text.js';
import { Log } from '../core/log.js';
import { Database } from '../store/database.js';
import type { Queryable } from '../store/sql.js';
import { savePresence } from './agents.queries.js';

interface Caller {
  project_id: number;
  agent_key: string;
}

/**
 * When each agent last called. It is gathered in memory and written a few times a second, so it
 * costs a call nothing; a read of presence flushes first.
 */
@Injectable()
export class Presence implements BeforeApplicationShutdown {
  private readonly unsaved = new Map<string, Caller & { at: number }>();
  private readonly inCall = new Set<Caller>();
  private saving?: Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly log: Log,
  ) {}

  /** Counts the agent as present for as long as its call lasts. */
  async during<T>(projectId: number, agentName: string, call: () => Promise<T>): Promise<T> {
    const caller = { project_id: projectId, agent_key: nameKey(agentName) };
    this.see(caller);
    this.inCall.add(caller);
    try {
      return await call();
    } finally {
      this.inCall.delete(caller);
      this.see(caller);
    }
  }

  /**
   * Saves what it can, of one project or of all. A `Database.rows` that is asked right after it,
   * without waiting, goes behind it on one connection, and so sees what it saved.
   */
  flush(projectId?: number): Promise<void> {
    return this.save(this.database, projectId);
  }

  /** For a transaction, which cannot wait for a flush: how many milliseconds ago each agent called. */
  unsavedIn(projectId: number): Map<string, number> {
    const seen = [...this.unsaved.values()].filter(({ project_id }) => project_id === projectId);
    return new Map(seen.map(({ agent_key, at }) => [agent_key, performance.now() - at]));
  }

  @Interval(250)
  tick(): void {
    this.saving ??= this.save(this.database.apart).finally(() => (this.saving = undefined));
  }

  @Interval(1000)
  seeWaitingCallers(): void {
    for (const caller of this.inCall) this.see(caller);
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.flush();
  }

  private see({ project_id, agent_key }: Caller): void {
    this.unsaved.set(`${project_id} ${agent_key}`, {
      project_id,
      agent_key,
      at: performance.now(),
    });
  }

  /** What the database does not take is kept for the next time. */
  private save(db: Queryable, projectId?: number): Promise<void> {
    return this.log.background('Saving presence', async () => {
      const seen = [...this.unsaved].filter(
        ([, { project_id }]) => project_id === (projectId ?? project_id),
      );
      if (seen.length === 0) return;
      await savePresence(db, () =>
        seen.map(([, { at, ...caller }]) => ({
          ...caller,
          milliseconds_ago: performance.now() - at,
        })),
      );
      for (const [key, sighting] of seen)
        if (this.unsaved.get(key) === sighting) this.unsaved.delete(key);
    });
  }
}
