// Compares one branch's changes with its target and with the others' reports.
import type { FileChange, Finding, Report } from '../../changes/changes.answers.js';
import { unique } from '../../common/collections.js';
import { isSameTarget } from '../../protocol/place.js';
import { boundedFiles, boundedFindings } from './bounds.rules.js';
import { type Fate, fatesOf } from './drift.rules.js';
import {
  afterMerging,
  findingsOf,
  hadLanded,
  type Hashes,
  hasLanded,
  isStale,
  type Peer,
} from './findings.rules.js';
import { type FilesIn, Layout, misplaced } from './folders.rules.js';
import type { History } from './history.js';
import { hasSameResult, type Overlap, overlapOf, UNKNOWN } from './overlap.rules.js';
import { findStale } from './stale.js';
import { NO_TARGET, type Snapshot } from './survey.js';
import type { Target } from './target.js';

export interface Comparison {
  /** What is still unmerged. */
  files: FileChange[];
  truncated: boolean;
  collisions: Finding[];
  /** The versions of the reports that their targets have taken in. */
  landed: string[];
}

export type Compared = Pick<
  Report,
  'version' | 'target' | 'base' | 'commits' | 'formerly' | 'files'
>;

const liveIn = (fates: Fate[]): FileChange[] => fates.flatMap(({ live }) => live ?? []);
const unmergedIn = (fates: Fate[]): FileChange[] => fates.flatMap(({ unmerged }) => unmerged ?? []);

/** Undefined if `base` is not in the target's history here. Work that has landed whole has no fates, whatever the target has done since. */
function fatesAt(
  history: History,
  { files, base, commits }: Pick<Compared, 'files' | 'base' | 'commits'>,
  { tip }: Pick<Target, 'tip'>,
): Fate[] | undefined {
  const drift = history.drift(base, tip, files);
  const fates = drift && fatesOf(files, drift);
  const hasMet = (fate: Fate, at: number): boolean =>
    isStale(fate) || !fate.unmerged || fate.unmerged.hunks?.length !== files[at]!.hunks?.length;
  if (!fates?.some(hasMet) || hasLanded(fates)) return fates;
  const taken = new Set(commits.length > 0 ? history.commits(tip, base) : []);
  const merged = commits.find((commit) => taken.has(commit));
  const left = merged ? afterMerging(fates, history.hashesAt(merged, base, files)) : fates;
  return hadLanded(left, history.hashesUntil(tip, base, [...unmergedIn(left), ...drift!]))
    ? []
    : left;
}

/** Whether `tip` has what a commit has changed, by a merge, a squash or a rebase. False if this clone lacks either. */
export function hasWorkOf(history: History, tip: string, commit: string): boolean {
  const base = history.mergeBase(commit, tip);
  const files = base && base !== commit && history.changes(base, commit);
  const fates = files && fatesAt(history, { files, base, commits: [] }, { tip });
  return base === commit || (!!fates && hasLanded(fates));
}

/** The newest that both have. A copy of what the other has rewritten since is still the other's work. */
function commonCommit(own: Snapshot, other: Compared): string | undefined {
  const [[ours], [theirs], commits] = [own.commits, other.commits, new Set(own.commits)];
  if (theirs && own.formerly.includes(theirs)) return theirs;
  if (ours && other.formerly.includes(ours)) return ours;
  return other.commits.find((commit) => commits.has(commit));
}

/**
 * Compares the files that both branches changed after their common commit. If this clone lacks the other
 * branch's tip, a file that both added is `unknown`.
 */
function overlapsSince(
  history: History,
  common: string,
  own: Snapshot,
  other: Compared,
  shared: Hashes,
): Peer['sinceShared'] {
  const goneOn = (files: FileChange[]): FileChange[] =>
    files.filter(
      ({ path, result, renamed_to }) =>
        !renamed_to && shared.get(path)?.includes(result!) === false,
    );
  const theirs = new Map(goneOn(other.files).map((file) => [file.path, file]));
  const both = goneOn(own.files).filter(({ path }) => theirs.has(path));
  if (both.length === 0) return new Map();
  const [ourChanges, theirChanges] = [
    own.since(common),
    history.changes(common, other.commits[0]!, both) ?? [],
  ];
  const among = (changes: FileChange[], { path, result }: FileChange): FileChange | undefined =>
    changes.find((each) => each.path === path && each.result === result);
  return new Map(
    both.flatMap((file): [string, Overlap | undefined][] => {
      const their = theirs.get(file.path)!;
      const [a, b] = [among(ourChanges, file), among(theirChanges, their)];
      if (a && b) return [[file.path, overlapOf(a, b)]];
      return file.kind === 'added' && !hasSameResult(file, their) ? [[file.path, UNKNOWN]] : [];
    }),
  );
}

/** Without the lines of files that `merge=union` lets git merge whatever both sides do. */
function withoutUnions(history: History, head: string, lists: Finding[][]): Finding[][] {
  const isOfLines = ({ lines, other }: Finding): boolean =>
    lines.length > 0 || !!other?.lines.length;
  const unions = history.unions(
    unique(
      lists
        .flat()
        .filter(isOfLines)
        .map(({ path }) => path),
    ),
    head,
  );
  return lists.map((list) =>
    list.filter((each) => !isOfLines(each) || !unions.includes(each.path)),
  );
}

function peerOf(
  history: History,
  own: Snapshot,
  ownFates: Fate[],
  layout: Layout,
  report: Compared,
): Peer {
  const { refs, target } = own;
  const hasSameTarget = target.name !== NO_TARGET && isSameTarget(report.target, target.name);
  const itsTarget = hasSameTarget ? target : refs.like(report.target);
  const atItsTarget = itsTarget && fatesAt(history, report, itsTarget);
  // Work for another target is carried over to this one, but for its changes to what only that has.
  const unmerged = atItsTarget ? unmergedIn(atItsTarget) : report.files;
  const across = hasSameTarget ? undefined : history.changes(report.base, target.tip, unmerged);
  const fates = (hasSameTarget && atItsTarget) || fatesOf(unmerged, across ?? []);
  const common = commonCommit(own, report);
  const shared: Hashes = common
    ? history.hashesAt(common, target.tip, [...own.files, ...report.files])
    : new Map<string, string[]>();
  const layoutOf = (all: Fate[]): Layout =>
    new Layout(
      liveIn(all),
      liveIn(all.filter(({ unmerged }) => !shared.has(unmerged?.path ?? ''))),
    );
  const filesIn: FilesIn = (folder) => history.filesIn(target.tip, folder);
  return {
    version: report.version,
    fates,
    atItsTarget,
    shared,
    sinceShared: common
      ? overlapsSince(history, common, own, report, shared)
      : new Map<string, undefined>(),
    isOnTarget: (hasSameTarget ? atItsTarget : across) !== undefined,
    misplaced: misplaced(common ? layoutOf(ownFates) : layout, layoutOf(fates), filesIn),
  };
}

export function compare(history: History, snapshot: Snapshot, reports: Compared[]): Comparison {
  const { base, target } = snapshot;
  // The target can have some of the commits since the base: those of a merged branch that has landed since.
  const unmerged = unmergedIn(fatesAt(history, snapshot, target) ?? fatesOf(snapshot.files, []));
  const { files, truncated } = boundedFiles(unmerged);
  const fates = fatesOf(files, history.drift(base, target.tip, snapshot.files) ?? []);
  const layout = new Layout(liveIn(fates));
  const stale =
    (files.length > 0 && snapshot.stale) || findStale(history, snapshot, target.tip, fates);
  const peers = reports.map((report) => peerOf(history, snapshot, fates, layout, report));
  return {
    files,
    truncated,
    collisions: boundedFindings(
      withoutUnions(history, snapshot.head, [stale, ...findingsOf(fates, peers)]),
    ),
    landed: peers
      .filter(({ atItsTarget }) => atItsTarget && hasLanded(atItsTarget))
      .map(({ version }) => version),
  };
}
