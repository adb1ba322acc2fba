// Compares one branch's changes with its target and with the others' reports.
import type { FileChange, Finding, Report } from '../../changes/changes.answers.js';
import { isSameBranch } from '../../protocol/place.js';
import { boundedFiles, boundedFindings } from './bounds.rules.js';
import { fatesOf, type Fate } from './drift.rules.js';
import {
  afterMerging,
  findingsOf,
  hadLanded,
  hasLanded,
  isStale,
  type Hashes,
  type Peer,
} from './findings.rules.js';
import { Layout, misplaced, type FilesIn } from './folders.rules.js';
import type { History } from './history.js';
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

export type Compared = Pick<Report, 'version' | 'target' | 'base' | 'commits' | 'files'>;

const liveIn = (fates: Fate[]): FileChange[] => fates.flatMap(({ live }) => live ?? []);
const unmergedIn = (fates: Fate[]): FileChange[] => fates.flatMap(({ unmerged }) => unmerged ?? []);

/** Undefined if `base` is not in the target's history here. Work that has landed whole has no fates, whatever the target has done since. */
function fatesAt(
  history: History,
  { files, base, commits }: Pick<Compared, 'files' | 'base' | 'commits'>,
  { tip }: Target,
): Fate[] | undefined {
  const drift = history.drift(base, tip, files);
  const fates = drift && fatesOf(files, drift);
  const hasMet = (fate: Fate, at: number): boolean =>
    isStale(fate) || !fate.unmerged || fate.unmerged.hunks?.length !== files[at]!.hunks?.length;
  if (!fates?.some(hasMet) || unmergedIn(fates).length === 0) return fates;
  const taken = new Set(commits.length > 0 ? history.commits(tip, base) : []);
  const merged = commits.find((commit) => taken.has(commit));
  const left = merged ? afterMerging(fates, history.hashesAt(merged, base, files)) : fates;
  return hadLanded(left, history.hashesUntil(tip, base, [...unmergedIn(left), ...drift!]))
    ? []
    : left;
}

function peerOf(
  history: History,
  own: Snapshot,
  ownFates: Fate[],
  layout: Layout,
  report: Compared,
): Peer {
  const { refs, target } = own;
  const hasSameTarget = target.name !== NO_TARGET && isSameBranch(report.target, target.name);
  const itsTarget = hasSameTarget ? target : refs.like(report.target);
  const atItsTarget = itsTarget && fatesAt(history, report, itsTarget);
  // Work for another target is carried over to this one, but for its changes to what only that has.
  const unmerged = atItsTarget ? unmergedIn(atItsTarget) : report.files;
  const across = hasSameTarget ? undefined : history.changes(report.base, target.tip, unmerged);
  const fates = (hasSameTarget && atItsTarget) || fatesOf(unmerged, across ?? []);
  const commits = new Set(own.commits);
  const common = report.commits.find((commit) => commits.has(commit));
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
    ...{ version: report.version, fates, atItsTarget, shared },
    isOnTarget: (hasSameTarget ? atItsTarget : across) !== undefined,
    misplaced: misplaced(common ? layoutOf(ownFates) : layout, layoutOf(fates), filesIn),
  };
}

export function compare(history: History, snapshot: Snapshot, reports: Compared[]): Comparison {
  const { base, target } = snapshot;
  const unmerged = unmergedIn(
    fatesAt(history, { ...snapshot, commits: [] }, target) ?? fatesOf(snapshot.files, []),
  );
  const { files, truncated } = boundedFiles(unmerged);
  const fates = fatesOf(files, history.drift(base, target.tip, snapshot.files) ?? []);
  const layout = new Layout(liveIn(fates));
  const drift = new Layout((files.length > 0 && history.listing(base, target.tip)) || []);
  const moved = misplaced(new Layout(snapshot.files), drift, (folder) =>
    history.filesIn(base, folder),
  );
  const peers = reports.map((report) => peerOf(history, snapshot, fates, layout, report));
  return {
    files,
    truncated,
    collisions: boundedFindings(findingsOf(fates, moved, peers)),
    landed: peers
      .filter(({ atItsTarget }) => atItsTarget && hasLanded(atItsTarget))
      .map(({ version }) => version),
  };
}
