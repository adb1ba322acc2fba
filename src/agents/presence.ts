import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { Log } from '../core/log.js';
import { nameKey } from '../core/text.js';
import { Database } from '../store/database.js';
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
   * Saves what it can, of one project or of all; the rest is kept for the next time. A read of the
   * database that is begun right after it, without waiting, sees what it saved.
   */
  flush(projectId?: number): Promise<void> {
    return this.log.background('Saving presence', async () => {
      const seen = [...this.unsaved].filter(
        ([, { project_id }]) => project_id === (projectId ?? project_id),
      );
      if (seen.length === 0) return;
      await savePresence(this.database, () =>
        seen.map(([, { at, ...caller }]) => ({
          ...caller,
          milliseconds_ago: performance.now() - at,
        })),
      );
      for (const [key, sighting] of seen)
        if (this.unsaved.get(key) === sighting) this.unsaved.delete(key);
    });
  }

  @Interval(250)
  tick(): void {
    this.saving ??= this.flush().finally(() => (this.saving = undefined));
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
}
