import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { Log } from '../core/log.js';
import { DatabaseStatus } from '../store/database-status.js';
import { Database } from '../store/database.js';
import { readTimeSinceLastCall } from './agents.queries.js';
import { stillHearing, type Heard } from './hearing.rules.js';

/** Knows when this instance could not hear its agents, so that no reaction holds that time against them. */
@Injectable()
export class Hearing implements OnModuleInit {
  private heard: Heard = { lastAt: 0, gaps: [] };

  constructor(
    private readonly database: Database,
    private readonly status: DatabaseStatus,
    private readonly log: Log,
  ) {}

  /** For all that a new instance knows, the service has been down since the last call that it heard. */
  onModuleInit(): Promise<void> {
    return this.log.background('Reading the time of the last call', async () => {
      this.heard.lastAt = Date.now() - (await readTimeSinceLastCall(this.database));
    });
  }

  /** Notes that it hears them now. Gives nothing while the database takes no writes. */
  @Interval(1000)
  note(): Heard | undefined {
    if (this.status.workingSince === Infinity) return undefined;
    return (this.heard = stillHearing(this.heard, Date.now()));
  }
}
