import { Injectable } from '@nestjs/common';
import { partition } from '../common/collections.js';
import type { Instant } from '../common/time.js';
import { LIMITS } from '../protocol/limits.js';
import { Database } from '../store/database.js';
import type { NextSteps, Reaction } from '../store/reaction.js';
import type { Transaction } from '../store/transaction.js';
import { recordEnd } from './ending.js';
import { landingsProjection } from './landings.projection.js';
import { listUnended } from './landings.queries.js';
import { abandonedAt } from './landings.rules.js';

const detail = 'Its lander stopped answering. Land it again.';

async function endAbandoned(tx: Transaction): Promise<void> {
  for (const { seen_at, ...landing } of await listUnended(
    tx.reading(landingsProjection),
    tx.projectId,
  ))
    if (abandonedAt({ seen_at }) <= tx.now) recordEnd(tx, landing, { state: 'abandoned', detail });
}

/** Ends the landings of landers that have died. The line has gone on without them long before. */
@Injectable()
export class AbandonmentReaction implements Reaction {
  constructor(private readonly database: Database) {}

  async look(projectId: number, now: Instant): Promise<NextSteps> {
    const ends = (await listUnended(this.database, projectId)).map(abandonedAt);
    const [due, deadlines] = partition(ends, (end) => end <= now);
    // After an outage, a lander that lives calls within this time.
    return {
      act: due.length > 0 ? endAbandoned : undefined,
      patienceMs: LIMITS.landerSeconds * 1000,
      deadlines,
    };
  }
}
