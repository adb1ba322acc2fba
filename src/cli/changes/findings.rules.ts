import type { FileChange, Finding, Hunk, Lines } from '../../changes/changes.answers.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Fate } from './drift.rules.js';
import {
  hasSameResult,
  newPathOf,
  overlapOf,
  UNKNOWN,
  WHOLE_FILE,
  type Overlap,
} from './overlap.rules.js';

/** Another checkout's report. */
export interface Peer {
  version: string;
  fates: Fate[];
  /** False if its base is not in the target's history here, so that nothing could be shifted. */
  isOnTarget: boolean;
  hasSameTarget: boolean;
}

const linesOf = (hunks: Hunk[]): Lines =>
  hunks
    .slice(0, LIMITS.rangesPerCollision)
    .map(({ new_start, added }) => [new_start + 1, new_start + Math.max(added, 1)]);

/** What is left of a change once another has built on it, as in a stack of branches or a handoff. */
function notTakenOver(change: FileChange, { earlier = [] }: FileChange): FileChange | undefined {
  if (earlier.length === 0) return change;
  if (change.result && earlier.includes(change.result)) return undefined;
  const hunks = change.hunks?.filter(({ hash }) => !earlier.includes(hash));
  return change.hunks?.length && !hunks!.length && !change.renamed_to
    ? undefined
    : { ...change, hunks };
}

function overlapWith(own: Fate, other: FileChange, isOnTarget: boolean): Overlap | undefined {
  // Where the blobs are the same, lines can be compared whatever the commits.
  const comparable = [own.live!, own.unmerged!].find(
    ({ base }) => isOnTarget || !base || !other.base || base === other.base,
  );
  const mine = comparable ?? own.live!;
  const [a, b] = [notTakenOver(mine, other), notTakenOver(other, mine)];
  if (!a || !b) return undefined;
  if (own.live!.path !== other.path) return hasSameResult(a, b) ? undefined : WHOLE_FILE;
  return comparable || hasSameResult(a, b) ? overlapOf(a, b) : UNKNOWN;
}

function findingsWith(own: Fate[], { version, fates, isOnTarget }: Peer): Finding[] {
  const live = fates.filter((fate) => fate.live);
  const byPath = new Map(live.map((fate) => [fate.live!.path, fate]));
  const byNewPath = new Map(live.map((fate) => [newPathOf(fate.live!), fate]));
  return own.flatMap((fate) => {
    if (!fate.live) return [];
    const newPath = newPathOf(fate.live);
    const met = new Set([byPath.get(fate.live.path), newPath ? byNewPath.get(newPath) : undefined]);
    return [...met].flatMap((other) => {
      const overlap = other && overlapWith(fate, other.live!, isOnTarget);
      if (!overlap) return [];
      const theirs = { version, path: other.shownAs, lines: linesOf(overlap.other) };
      return [
        { kind: overlap.kind, path: fate.shownAs, lines: linesOf(overlap.own), other: theirs },
      ];
    });
  });
}

const staleIn = (fates: Fate[]): Finding[] =>
  fates.flatMap(({ stale, shownAs }): Finding[] =>
    stale ? [{ kind: 'stale', path: shownAs, lines: linesOf(stale.own) }] : [],
  );

/** The peer may not have fetched, and so not know. */
const staleFor = ({ version, fates, hasSameTarget }: Peer): Finding[] =>
  staleIn(hasSameTarget ? fates : []).map(({ kind, path, lines }) => ({
    kind,
    path,
    lines: [],
    other: { version, path, lines },
  }));

/** A list for the target and one for each peer, conflicts first. */
export function findingsOf(own: Fate[], peers: Peer[]): Finding[][] {
  const conflictsFirst = (a: Finding, b: Finding): number => a.kind.localeCompare(b.kind);
  const about = (peer: Peer): Finding[] =>
    [...findingsWith(own, peer), ...staleFor(peer)].sort(conflictsFirst);
  return [staleIn(own), ...peers.map(about)];
}

/** Whether all that is left of some work is stale, which may be because it landed and was built on. */
export const isOvertaken = (fates: Fate[]): boolean =>
  fates.some(({ stale }) => stale) && fates.every(({ live }) => !live);

/** Whether the target once had all of it. `drift` has the hashes of the target's earlier commits. */
export const hadLanded = (fates: Fate[], drift: FileChange[]): boolean =>
  fates.every(
    ({ unmerged }) =>
      !unmerged ||
      drift.some((each) => each.path === unmerged.path && !notTakenOver(unmerged, each)),
  );

export const hasLanded = ({ fates }: Peer): boolean => fates.every(({ live }) => !live);
