import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { nameKey } from '../common/text.js';
import { Log } from '../core/log.js';
import { Database } from '../store/database.js';
import { WriteBehind } from '../store/write-behind.js';
import { savePresence } from './agents.queries.js';

interface Caller {
  projectId: number;
  agent_key: string;
}

/** When each agent last called. A read of presence flushes first. */
@Injectable()
export class Presence implements BeforeApplicationShutdown {
  private readonly sightings: WriteBehind<{ agent_key: string; at: number }>;
  private readonly inCall = new Set<Caller>();

  constructor(database: Database, log: Log) {
    this.sightings = new WriteBehind(database, log, (db, byProject) =>
      savePresence(db, () =>
        byProject.flatMap(([project_id, rows]) =>
          rows.map(({ agent_key, at }) => ({
            project_id,
            agent_key,
            milliseconds_ago: performance.now() - at,
          })),
        ),
      ),
    );
  }

  /** Counts the agent as present for as long as its call lasts. */
  async during<T>(projectId: number, agentName: string, call: () => Promise<T>): Promise<T> {
    const caller = { projectId, agent_key: nameKey(agentName) };
    this.see(caller);
    this.inCall.add(caller);
    try {
      return await call();
    } finally {
      this.inCall.delete(caller);
      this.see(caller);
    }
  }

  flush(projectId: number): Promise<void> {
    return this.sightings.flush(projectId);
  }

  /** For a transaction, which cannot wait for a flush: how many milliseconds ago each agent called. */
  unsavedIn(projectId: number): Map<string, number> {
    return new Map(
      [...this.sightings.unsavedIn(projectId)].map(([key, { at }]) => [
        key,
        performance.now() - at,
      ]),
    );
  }

  @Interval(1000)
  seeWaitingCallers(): void {
    for (const caller of this.inCall) this.see(caller);
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.sightings.close();
  }

  private see({ projectId, agent_key }: Caller): void {
    this.sightings.note(projectId, agent_key, { agent_key, at: performance.now() });
  }
}
