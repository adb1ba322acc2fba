import type { Change, ChangesAnswer, Collision } from '../../changes/changes.answers.js';
import { entry } from '../../common/collections.js';
import { keyOfSide } from '../../protocol/conflicts.js';

export type Author = Pick<Change, 'agent_name' | 'branch'>;
export type Checkout = NonNullable<Collision['of']> & Partial<Change>;
export type Mark = Collision['kind'] | 'changed';

/** The worst first. */
export const MARKS: Mark[] = ['conflict', 'stale', 'unknown', 'changed'];

const authorKey = ({ agent_name, branch }: Author): string => `${agent_name} ${branch}`;

export interface FileRow {
  path: string;
  worst: Mark;
  /** By the key of each checkout that changes it. */
  cells: Map<string, Collision[]>;
}

export interface Picture {
  checkouts: Checkout[];
  files: FileRow[];
}

export const markOf = (collisions: Collision[]): Mark =>
  MARKS.find((mark) => collisions.some(({ kind }) => kind === mark)) ?? 'changed';

/** Files against checkouts. Trouble comes first on both sides, and then what several change. */
export function pictureOf({ changes, collisions }: Omit<ChangesAnswer, 'has_more'>): Picture {
  const checkouts = new Map<string, Checkout>(changes.map((change) => [keyOfSide(change), change]));
  const byPath = new Map<string, FileRow['cells']>();
  const cellOf = (path: string, checkout: Checkout): Collision[] =>
    entry(
      entry(byPath, path, (): FileRow['cells'] => new Map()),
      keyOfSide(checkout),
      () => [],
    );
  for (const change of changes) for (const path of change.paths) cellOf(path, change);
  for (const collision of collisions) {
    entry(checkouts, keyOfSide(collision.of!), () => collision.of!);
    cellOf(collision.path, collision.of!).push(collision);
  }
  const byCheckout = Map.groupBy(collisions, ({ of }) => keyOfSide(of!));
  const rankOf = (checkout: Checkout): number =>
    MARKS.indexOf(markOf(byCheckout.get(keyOfSide(checkout)) ?? []));
  return {
    checkouts: [...checkouts.values()].sort(
      (a, b) =>
        rankOf(a) - rankOf(b) ||
        authorKey(a).localeCompare(authorKey(b), undefined, { numeric: true }) ||
        keyOfSide(a).localeCompare(keyOfSide(b)),
    ),
    files: [...byPath]
      .map(([path, cells]) => ({ path, cells, worst: markOf([...cells.values()].flat()) }))
      .sort(
        (a, b) =>
          MARKS.indexOf(a.worst) - MARKS.indexOf(b.worst) ||
          b.cells.size - a.cells.size ||
          (a.path < b.path ? -1 : 1),
      ),
  };
}
