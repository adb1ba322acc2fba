import type { Queryable } from '../../store/sql.js';
import type { CheckAnswer } from '../files.answers.js';
import { withReasons } from '../reservations/nearby.queries.js';
import { abridge, type FoundConflict } from './conflicts.rules.js';

/** Adds when each holder was last seen, which tells a refused agent whether to wait or to force. */
export async function describeConflicts(
  db: Queryable,
  projectId: number,
  found: FoundConflict[],
): Promise<CheckAnswer> {
  const { conflicts, truncated } = abridge(found);
  const reservations = await withReasons(
    db,
    projectId,
    conflicts.map(({ reservation }) => reservation),
  );
  return {
    conflicts: conflicts.map((conflict, index) => ({
      ...conflict,
      reservation: reservations[index]!,
      holder_last_active_at: conflict.reservation.holder_last_active_at ?? null,
    })),
    ...(truncated && { truncated }),
  };
}
