import type { FileChange, Finding, Hunk, Lines } from '../../changes/changes.answers.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Fate } from './drift.rules.js';
import {
  changesText,
  hasSameResult,
  newPathOf,
  overlapOf,
  UNKNOWN,
  WHOLE_FILE,
  type Overlap,
} from './overlap.rules.js';

/** By path, the hashes of hunks and of whole results. */
export type Hashes = Map<string, string[]>;

/** Another branch's report. */
export interface Peer {
  version: string;
  /** How its changes stand to this branch's target. */
  fates: Fate[];
  /** False if its base is not in this clone's history, so that nothing could be shifted. */
  isOnTarget: boolean;
  /** What the two have from commits that they share, as in a stack of branches or a handoff. */
  shared: Hashes;
  /** By path, how the files merge that both have changed since those commits. */
  sinceShared: Map<string, Overlap | undefined>;
  /** The new files that git would refuse for where they are. */
  misplaced: string[];
  /** How its changes stand to its own target, if this clone can tell. */
  atItsTarget?: Fate[];
}

const linesOf = (hunks: Hunk[]): Lines =>
  hunks
    .slice(0, LIMITS.rangesPerCollision)
    .map(({ new_start, added }) => [new_start + 1, new_start + Math.max(added, 1)]);

/** What is left of a change without what has these hashes. */
function without(change: FileChange, hashes: string[] = []): FileChange | undefined {
  if (hashes.length === 0) return change;
  if (change.result && hashes.includes(change.result)) return undefined;
  const hunks = change.hunks?.filter(({ hash }) => !hashes.includes(hash));
  return change.hunks?.length && !hunks!.length && !change.renamed_to
    ? undefined
    : { ...change, hunks };
}

function overlapWith(
  own: Fate,
  theirs: Fate,
  { isOnTarget, shared, sinceShared }: Peer,
): Overlap | undefined {
  const [other, { path }] = [theirs.live!, own.unmerged!];
  if (sinceShared.has(path) && path === theirs.unmerged!.path) return sinceShared.get(path);
  // Where the blobs are the same, lines can be compared whatever the commits.
  const comparable = [own.live!, own.unmerged!].find(
    (each) => isOnTarget || each.base === other.base || !changesText(each) || !changesText(other),
  );
  const a = without(comparable ?? own.live!, shared.get(path));
  const b = without(other, shared.get(theirs.unmerged!.path));
  if (!a || !b) return undefined;
  if (own.live!.path !== other.path) return hasSameResult(a, b) ? undefined : WHOLE_FILE;
  return comparable || hasSameResult(a, b) ? overlapOf(a, b) : UNKNOWN;
}

function findingsWith(own: Fate[], peer: Peer): Finding[] {
  const { version, fates } = peer;
  const live = fates.filter((fate) => fate.live);
  const byPath = new Map(live.map((fate) => [fate.live!.path, fate]));
  const byNewPath = new Map(live.map((fate) => [newPathOf(fate.live!), fate]));
  return own.flatMap((fate) => {
    if (!fate.live) return [];
    const newPath = newPathOf(fate.live);
    const met = new Set([byPath.get(fate.live.path), newPath ? byNewPath.get(newPath) : undefined]);
    return [...met].flatMap((other) => {
      const overlap = other && overlapWith(fate, other, peer);
      if (!overlap) return [];
      const theirs = { version, path: other.shownAs, lines: linesOf(overlap.other) };
      return [
        { kind: overlap.kind, path: fate.shownAs, lines: linesOf(overlap.own), other: theirs },
      ];
    });
  });
}

export const isStale = ({ stale }: Fate): boolean => stale?.kind === 'conflict';

export const withTarget = (fates: Fate[]): Finding[] =>
  fates.flatMap((fate): Finding[] => {
    const { stale, shownAs: path } = fate;
    return stale
      ? [{ kind: isStale(fate) ? 'stale' : 'unknown', path, lines: linesOf(stale.own) }]
      : [];
  });

/** The peer may not have fetched, and so not know. */
const staleFor = ({ version, atItsTarget = [] }: Peer): Finding[] =>
  withTarget(atItsTarget.filter(isStale)).map(({ kind, path, lines }) => ({
    kind,
    path,
    lines: [],
    other: { version, path, lines },
  }));

const misplacedBy = ({ version, misplaced }: Peer): Finding[] =>
  misplaced.map((path) => ({
    kind: 'conflict',
    path,
    lines: [],
    other: { version, path, lines: [] },
  }));

/** A list for each peer, conflicts first. */
export function findingsOf(own: Fate[], peers: Peer[]): Finding[][] {
  const conflictsFirst = (a: Finding, b: Finding): number => a.kind.localeCompare(b.kind);
  return peers.map((peer) =>
    [...findingsWith(own, peer), ...misplacedBy(peer), ...staleFor(peer)].sort(conflictsFirst),
  );
}

export const hasLanded = (fates: Fate[]): boolean => fates.every(({ unmerged }) => !unmerged);

/** Whether the target once had all of some work, by the hashes of its earlier commits. */
export const hadLanded = (fates: Fate[], earlier: Hashes): boolean =>
  fates.every(({ unmerged }) => !unmerged || !without(unmerged, earlier.get(unmerged.path)));

/**
 * The fates of a report some of whose commits the target has merged, which its clone has yet to fetch. What those
 * changed has landed. What it has done to their files since is counted from an old base, so it cannot be compared.
 */
export const afterMerging = (fates: Fate[], merged: Hashes): Fate[] =>
  fates.flatMap((fate): Fate[] => {
    const { unmerged, shownAs } = fate;
    if (!isStale(fate) || !merged.has(unmerged!.path)) return [fate];
    const rest = without(unmerged!, merged.get(unmerged!.path));
    return rest ? [{ unmerged: rest, live: { ...rest, kind: 'unknown' }, shownAs }] : [];
  });
