import { ANY_NAME, DEEP, type Alternative } from './alternative.js';
import { agree } from './anchors.js';
import { commonName } from './common-name.js';
import { isResource, type Pattern } from './pattern.js';
import { WorkBudget } from './work-budget.js';

const EVERYTHING: Alternative = { segments: [DEEP], isWild: true };

/** The names of a path that both alternatives cover, from the given segments on. */
function commonNames(
  a: Alternative,
  b: Alternative,
  budget: WorkBudget,
  fromA = 0,
  fromB = 0,
): string[] | undefined {
  const tried = new Set<number>();
  const walk = (i: number, j: number): string[] | undefined => {
    const state = i * (b.segments.length + 1) + j;
    if (tried.has(state)) return undefined;
    tried.add(state);
    budget.spendOnStep();

    const [left, right] = [a.segments[i], b.segments[j]];
    if (!left && !right) return [];
    const skippingDeep = (left === DEEP && walk(i + 1, j)) || (right === DEEP && walk(i, j + 1));
    if (skippingDeep) return skippingDeep;
    if (!left || !right || (left === DEEP && right === DEEP)) return undefined;

    const name = commonName(
      left === DEEP ? ANY_NAME : left,
      right === DEEP ? ANY_NAME : right,
      budget,
    );
    if (name === undefined) return undefined;
    let rest = walk(left === DEEP ? i : i + 1, right === DEEP ? j : j + 1);
    // `next.js` is a folder after all if the other path goes on beneath that very name.
    if (left !== DEEP && right !== DEEP && left.plain === right.plain) {
      if (a.doubtfulName && i === a.segments.length - 1)
        rest ??= commonNames(EVERYTHING, b, budget, 0, j + 1);
      if (b.doubtfulName && j === b.segments.length - 1)
        rest ??= commonNames(a, EVERYTHING, budget, i + 1, 0);
    }
    return rest && [name, ...rest];
  };
  return walk(fromA, fromB);
}

/** A quick test that is never wrong when it says no. */
export const mayOverlap = (a: Pattern, b: Pattern): boolean =>
  agree(a.prefix, b.prefix) && agree(a.suffix, b.suffix);

/** A plain file must contain every piece of text that the other alternative spells out. */
function lacksTextOf({ file, doubtfulName }: Alternative, { segments }: Alternative): boolean {
  if (file === undefined) return false;
  for (const segment of segments) {
    if (segment === DEEP) continue;
    if (!file.includes(segment.head) || !file.includes(segment.tail)) return true;
    if (segment.inner?.some((text) => !file.includes(text))) return true;
    // From here on, the file may be a folder.
    if (doubtfulName !== undefined && segment.plain === doubtfulName) return false;
  }
  return false;
}

/** A concrete path that both patterns cover, or nothing if they do not overlap. */
export function commonPath(a: Pattern, b: Pattern, budget = new WorkBudget()): string | undefined {
  if (!mayOverlap(a, b)) return void budget.spend(1);
  if (isResource(a)) return a.key === b.key ? a.path : undefined;
  for (const left of a.alternatives) {
    for (const right of b.alternatives) {
      budget.spend(1);
      if (lacksTextOf(left, right)) continue;
      const names = commonNames(left, right, budget);
      if (names) return names.join('/');
    }
  }
  return undefined;
}

/**
 * As `commonPath`, with a reservation. An ordinary path does not pay for another's intricate pattern,
 * whose cost was limited when it was reserved.
 */
export function pathSharedWithHeld(
  asked: Pattern,
  held: Pattern,
  budget: WorkBudget,
): string | undefined {
  return commonPath(
    asked,
    held,
    asked.intricacy === 0 && held.intricacy > 0 ? budget.ofHolders : budget,
  );
}
