import { quote } from '../../common/text.js';
import { LIMITS } from '../../protocol/limits.js';
import { paced } from '../../store/paced.js';
import type { Queryable } from '../../store/sql.js';
import { agree } from '../patterns/anchors.js';
import { commonPath } from '../patterns/overlap.js';
import { patternOf } from '../patterns/pattern.js';
import { WorkBudget } from '../patterns/work-budget.js';
import { listOpenAnchors, type AnchoredReservation } from '../reservations/reservations.queries.js';
import { mayConflict } from './conflicts.rules.js';

/** As many may be live as the limit allows, and as many again be overdue. */
const MOST_OPEN = 2 * LIMITS.liveReservations;

const conflict = (a: AnchoredReservation, b: AnchoredReservation): boolean =>
  mayConflict(a, b) &&
  agree(a.suffix, b.suffix) &&
  commonPath(patternOf(a), patternOf(b), new WorkBudget(Infinity)) !== undefined;

const describe = ({ id, agent_name, path }: AnchoredReservation): string =>
  `${quote(agent_name)} holds ${quote(path)} (reservation ${id})`;

/** Two reservations of a project that no calls could have left open together, if there are any. */
export async function findStoredConflict(
  db: Queryable,
  projectId: number,
): Promise<string | undefined> {
  const reservations = await listOpenAnchors(db, projectId, MOST_OPEN + 1);
  if (reservations.length > MOST_OPEN) return `more than ${MOST_OPEN} reservations are open`;
  // In the order of prefixes, a reservation can overlap only the earlier ones whose prefix begins its own.
  const enclosing: AnchoredReservation[] = [];
  for await (const reservation of paced(db, reservations)) {
    while (enclosing.length > 0 && !reservation.prefix.startsWith(enclosing.at(-1)!.prefix))
      enclosing.pop();
    const rival = enclosing.find((earlier) => conflict(earlier, reservation));
    if (rival) return `${describe(rival)} while ${describe(reservation)}`;
    enclosing.push(reservation);
  }
  return undefined;
}
