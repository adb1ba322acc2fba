import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import ignore from 'ignore';
import type { FileChange, Finding, Report } from '../../changes/changes.answers.js';
import { branchOf } from '../checkout/checkout.js';
import type { Settings } from '../checkout/settings.js';
import { isWithin } from '../system/clock.js';
import { boundedFiles, boundedFindings } from './bounds.rules.js';
import { fatesOf, type Fate } from './drift.rules.js';
import { findingsOf, hadLanded, hasLanded, isOvertaken, type Peer } from './findings.rules.js';
import { History } from './history.js';
import type { Repository } from './repository.js';
import { findTarget, isSameTarget, type Target } from './target.js';
import { WorkingTree } from './working-tree.js';

/** While git keeps one of these files or refs, the checkout's files are not the branch's own work. */
const UNSETTLED_FILES = ['MERGE_HEAD', 'BISECT_LOG', 'rebase-merge', 'rebase-apply'];
const UNSETTLED_REFS = ['CHERRY_PICK_HEAD', 'REVERT_HEAD'];

/** An older lock on the index is taken for one that a crashed git left. */
const LONGEST_LOCK_MS = 60_000;
const READINGS = 3;

const NO_TARGET =
  'Neither origin/HEAD, main nor master is here, so committed work is not reported. Set target_branch in .agent-mail.json.';
const NO_BASE =
  'Where this branch left the target cannot be told, as in a shallow clone, so only paths are compared.';

/** A checkout's changes at one moment. */
export interface Snapshot {
  branch: string;
  head: string;
  target: Target;
  base: string;
  files: FileChange[];
  /** Tracked files that have changed and are not to be reported. */
  ignored: FileChange[];
  /** Why they are less than exact, if so. */
  caveat?: string;
}

type SurveySettings = Pick<Settings, 'target_branch' | 'ignore_changes'>;

export interface Comparison {
  /** What is still unmerged. */
  files: FileChange[];
  truncated: boolean;
  collisions: Finding[];
  /** The versions of the reports that the target has taken in. */
  landed: string[];
}

function matcherOf(patterns: string[]): (path: string) => boolean {
  const rules = ignore({ allowRelativePaths: true }).add(
    patterns.map((pattern) => pattern.replaceAll('\\', '/').replace(/^\.\//, '/')),
  );
  return (path) => patterns.length > 0 && rules.ignores(path);
}

/** Reads a checkout and compares it with others' reports. It asks only git. */
export class Survey {
  private readonly tree: WorkingTree;
  private readonly history: History;

  constructor(private readonly repository: Repository) {
    this.tree = new WorkingTree(repository);
    this.history = new History(repository);
  }

  /** Undefined during a merge, a rebase or a checkout, and before the first commit. */
  snapshot(settings: SurveySettings): Snapshot | undefined {
    const { checkout } = this.repository;
    const timeOf = (name: string): number =>
      statSync(join(checkout.gitDir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    for (let readings = 0; readings < READINGS; readings++) {
      const [indexAt, head] = [timeOf('index'), this.settledHead()];
      if (!head) break;
      const snapshot = this.read(head, settings);
      // The agent works on meanwhile, and half a checkout or rebase would look like changes of its own.
      const isLocked = isWithin(LONGEST_LOCK_MS, timeOf('index.lock'));
      if (!isLocked && timeOf('index') === indexAt && this.settledHead() === head) return snapshot;
    }
    return undefined;
  }

  private settledHead(): string | undefined {
    const { repository } = this;
    const { gitDir } = repository.checkout;
    if (UNSETTLED_FILES.some((name) => existsSync(join(gitDir, name)))) return undefined;
    const [head, ...unsettled] = repository.commitsAt(['HEAD', ...UNSETTLED_REFS]);
    return unsettled.some(Boolean) ? undefined : head;
  }

  private read(head: string, settings: SurveySettings): Snapshot {
    const { checkout } = this.repository;
    const found = findTarget(this.repository, settings.target_branch);
    this.history.nextRound();
    const target = found ?? { name: 'HEAD', tip: head };
    const base = this.history.mergeBase(head, target.tip);
    const isIgnored = matcherOf(settings.ignore_changes);
    const all = this.tree.changesSince(base ?? target.tip, isIgnored);
    const changes = all.filter(({ path }) => !isIgnored(path));
    const ignored = all.filter(({ path }) => isIgnored(path));
    const place = { branch: branchOf(checkout), head, target, base: base ?? target.tip, ignored };
    if (base) return { ...place, files: changes, caveat: found ? undefined : NO_TARGET };
    const files = changes.map(({ path }): FileChange => ({ path, kind: 'unknown' }));
    return { ...place, files, caveat: NO_BASE };
  }

  compare({ files: all, base, head, target }: Snapshot, reports: Report[]): Comparison {
    const { fates, drift = [] } = this.onTarget(
      this.history.withEarlier(all, base, head),
      base,
      target,
    );
    const { files, truncated } = boundedFiles(fates.flatMap(({ unmerged }) => unmerged ?? []));
    const peers = reports.map((report): Peer => {
      const { fates, drift } = this.onTarget(report.files, report.base, target);
      return {
        version: report.version,
        fates,
        isOnTarget: drift !== undefined,
        hasSameTarget: target.name !== 'HEAD' && isSameTarget(report.target, target.name),
      };
    });
    return {
      files,
      truncated,
      collisions: boundedFindings(findingsOf(fatesOf(files, drift), peers)),
      landed: peers
        .filter((peer) => peer.hasSameTarget && hasLanded(peer))
        .map(({ version }) => version),
    };
  }

  /** Work that has landed whole has no fates, whatever the target has done to its lines since. */
  private onTarget(
    changes: FileChange[],
    base: string,
    { tip }: Target,
  ): { fates: Fate[]; drift?: FileChange[] } {
    const { history } = this;
    const drift = history.drift(base, tip, changes);
    const fates = fatesOf(changes, drift ?? []);
    const isGone = isOvertaken(fates) && hadLanded(fates, history.withEarlier(drift!, base, tip));
    return { fates: isGone ? [] : fates, drift };
  }
}
