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

  /** Saves what it can. What the database does not take is kept for the next time. */
  async flush(): Promise<void> {
    await this.saving;
    if (this.unsaved.size > 0)
      this.saving ??= this.log
        .background('Saving presence', () => this.save())
        .finally(() => (this.saving = undefined));
    await this.saving;
  }

  @Interval(250)
  async tick(): Promise<void> {
    if (!this.saving) await this.flush();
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

  private async save(): Promise<void> {
    const seen = [...this.unsaved];
    await this.database.withConnection((connection) => {
      const now = performance.now();
      return savePresence(
        connection,
        seen.map(([, { at, ...caller }]) => ({ ...caller, milliseconds_ago: now - at })),
      );
    });
    for (const [key, sighting] of seen)
      if (this.unsaved.get(key) === sighting) this.unsaved.delete(key);
  }
}
