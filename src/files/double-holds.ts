import { LIMITS } from '../core/limits.js';
import { quote } from '../core/text.js';
import type { Sql } from '../store/sql.js';
import { mayClash } from './conflicts.rules.js';
import { listOpenAnchors, type AnchoredHold } from './holds.queries.js';
import { agree } from './patterns/anchors.js';
import { commonPath } from './patterns/overlap.js';
import { storedPattern } from './patterns/pattern.js';
import { WorkBudget } from './patterns/work-budget.js';

/** As many may be live as the limit allows, and as many again have lapsed unlogged. */
const MOST_OPEN = 2 * LIMITS.liveReservations;
const SLICE_MS = 100;

const clash = (a: AnchoredHold, b: AnchoredHold): boolean =>
  mayClash(a, b) &&
  agree(a.suffix, b.suffix) &&
  commonPath(storedPattern(a.path), storedPattern(b.path), new WorkBudget(Infinity)) !== undefined;

const describe = ({ id, agent_name, path }: AnchoredHold): string =>
  `${quote(agent_name)} holds ${quote(path)} (reservation ${id})`;

/** Two holds of a project that no calls could have left open together, if there are any. */
export async function findDoubleHold(sql: Sql, projectId: number): Promise<string | undefined> {
  const holds = await listOpenAnchors(sql, projectId, MOST_OPEN + 1);
  if (holds.length > MOST_OPEN) return `more than ${MOST_OPEN} reservations are open`;
  // In the order of prefixes, a hold can overlap only the earlier ones whose prefix begins its own.
  const enclosing: AnchoredHold[] = [];
  let sliceEnd = performance.now() + SLICE_MS;
  for (const hold of holds) {
    while (enclosing.length > 0 && !hold.prefix.startsWith(enclosing.at(-1)!.prefix))
      enclosing.pop();
    const rival = enclosing.find((earlier) => clash(earlier, hold));
    if (rival) return `${describe(rival)} while ${describe(hold)}`;
    enclosing.push(hold);
    if (performance.now() < sliceEnd) continue;
    // Gives other calls a turn, and keeps the transaction from timing out as idle.
    await sql.rows({ text: 'SELECT' });
    sliceEnd = performance.now() + SLICE_MS;
  }
  return undefined;
}
