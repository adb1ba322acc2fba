import { groupBy } from '../common/collections.js';
import type { CheckoutPlace } from './place.js';

// Which collisions are one conflict, for the service, the command line and the page alike.

/** A line of work, or a target, which has no place. */
export interface ConflictSide extends CheckoutPlace {
  agent_name: string | null;
  branch: string;
}

/** As the list of everyone's has it. */
interface ListedCollision {
  kind: string;
  path: string;
  lines: number[][];
  branch: string;
  of?: ConflictSide;
  with?: ConflictSide;
}

/** Two lines of work that git will not be able to merge, or one and its target. */
export interface ConflictAhead {
  key: string;
  sides: [ConflictSide, ConflictSide];
  isWithTarget: boolean;
  /** With the lines as the first side has them. */
  files: { path: string; lines: number[][] }[];
}

export const keyOfSide = ({ branch, host, checkout, checkout_id }: ConflictSide): string =>
  JSON.stringify([branch, host, checkout, checkout_id]);

/** Each pair once, though both of its sides list it. */
export function conflictsIn(collisions: ListedCollision[]): ConflictAhead[] {
  const otherOf = ({ with: other, branch }: ListedCollision): ConflictSide =>
    other ?? { agent_name: null, branch };
  const pairs = groupBy(
    collisions.filter(({ kind }) => kind !== 'unknown'),
    (each) => [each.of!, otherOf(each)].map(keyOfSide).sort().join(),
  );
  return [...pairs]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([key, both]) => {
      const own = both.toSorted((a, b) => keyOfSide(a.of!).localeCompare(keyOfSide(b.of!)));
      const files = [...groupBy(own, ({ path }) => path)].map(([path, [first]]) => ({
        path,
        lines: first!.lines,
      }));
      return {
        key,
        sides: [own[0]!.of!, otherOf(own[0]!)],
        isWithTarget: !own[0]!.with,
        files: files.sort((a, b) => (a.path < b.path ? -1 : 1)),
      };
    });
}

/** Work with neither an agent nor a branch goes by its folder. */
export const nameOfSide = ({ agent_name, branch, checkout }: ConflictSide): string =>
  agent_name ?? (branch || checkout) ?? '';
