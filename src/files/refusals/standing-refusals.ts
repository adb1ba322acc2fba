import type { Spelling } from '../../agents/agents.queries.js';
import type { Queryable } from '../../store/sql.js';
import { together } from '../../store/together.js';
import { conflictsOf } from '../conflicts/conflicts.rules.js';
import type { Refusal } from '../files.answers.js';
import { filePattern } from '../patterns/covering.js';
import { storedPattern } from '../patterns/pattern.js';
import { ifAffordable, WorkBudget } from '../patterns/work-budget.js';
import { findNearbyReservations } from '../reservations/nearby.queries.js';
import { findServed, listRefusals } from './refusals.queries.js';

/** The refusals, each with whoever is in its way now. That may be another than the holder who refused it. */
export async function readRefusals(
  db: Queryable,
  projectId: number,
  agentName?: Spelling,
): Promise<Refusal[]> {
  const stored = await listRefusals(db, projectId, agentName);
  const budget = new WorkBudget(Infinity);
  const freed = stored
    .filter(({ is_blocked, may_be_blocked }) => may_be_blocked && !is_blocked)
    .flatMap((refusal) => {
      const isEdit = refusal.kind === 'edit' || refusal.kind === 'commit';
      const pattern = isEdit ? filePattern(refusal.path, budget) : storedPattern(refusal.path);
      return pattern ? { refusal, pattern } : [];
    });
  if (freed.length > 0) {
    const [live, served] = await together([
      findNearbyReservations(
        db,
        projectId,
        freed.map(({ pattern }) => pattern),
        'live',
      ),
      findServed(
        db,
        projectId,
        freed.map(({ refusal, pattern }) => ({ ...refusal, key: pattern.key })),
      ),
    ]);
    const comparing = new WorkBudget();
    for (const [at, { refusal, pattern }] of freed.entries()) {
      if (served.some(({ place }) => place === at + 1)) continue;
      const held = (
        await ifAffordable(() => conflictsOf({ ...refusal, patterns: [pattern] }, live, comparing))
      )?.[0]?.reservation;
      const isListed = stored.some(
        (other) =>
          other.agent_name === refusal.agent_name &&
          other.path === refusal.path &&
          other.reservation_id === held?.id &&
          other !== refusal,
      );
      if (held && !isListed)
        Object.assign(refusal, {
          is_blocked: true,
          holder: held.agent_name,
          held_path: held.path,
          reservation_id: held.id,
        });
    }
  }
  return stored.map(({ exclusive, may_be_blocked, ...refusal }) => refusal);
}
