import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import ignore from 'ignore';
import type { FileChange, Finding } from '../../changes/changes.answers.js';
import { partition } from '../../common/collections.js';
import { branchOf } from '../checkout/checkout.js';
import type { Settings } from '../checkout/settings.js';
import { isWithin } from '../system/clock.js';
import { fatesOf, overMarkers } from './drift.rules.js';
import { isStale } from './findings.rules.js';
import { History } from './history.js';
import { formerTips } from './lineage.rules.js';
import { Refs } from './refs.js';
import type { Repository } from './repository.js';
import { findStale } from './stale.js';
import { findTarget, type Target, type Targeting } from './target.js';
import { WorkingTree } from './working-tree.js';

/** While git keeps one of these files or refs, the checkout's files are not the branch's own work. */
const UNSETTLED_FILES = ['MERGE_HEAD', 'rebase-merge', 'rebase-apply'];
const UNSETTLED_REFS = ['CHERRY_PICK_HEAD', 'REVERT_HEAD'];

/** An older lock on the index is taken for one that a crashed git left. */
const LONGEST_LOCK_MS = 60_000;
const READINGS = 3;

/** What stands for the target where none is found. */
export const NO_TARGET = 'HEAD';

const CAVEATS = {
  noTarget:
    'Neither origin/HEAD, main nor master is here, so committed work is not reported. Set target_branch in .agent-mail.json.',
  noBase:
    'Where this branch left the target cannot be told, as in a shallow clone, so only paths are compared.',
};

/** A branch's changes at one moment. */
export interface Snapshot {
  refs: Refs;
  branch: string;
  head: string;
  target: Target;
  base: string;
  /** The branch's own, the newest first. */
  commits: string[];
  /** Its earlier tips that it has rewritten since. */
  formerly: string[];
  files: FileChange[];
  /** Reads its changes again, from another commit. */
  since: (commit: string) => FileChange[];
  /** Tracked files that have changed and are not to be reported. */
  ignored: FileChange[];
  /** Its conflicts with the target, if the two have several merge bases, so that `base` alone would mislead. */
  stale?: Finding[];
  /** Why they are less than exact, if so. */
  caveat?: string;
}

export interface Surveying extends Pick<Settings, 'target_branch' | 'ignore_changes'> {
  /** Those that stand, which say what others take for targets. */
  reports?: Targeting['reports'];
}

export function matcherOf(patterns: string[]): (path: string) => boolean {
  const rules = ignore({ allowRelativePaths: true }).add(
    patterns.map((pattern) => pattern.replaceAll('\\', '/').replace(/^\.\//, '/')),
  );
  return (path) => patterns.length > 0 && rules.ignores(path);
}

/** Reads a checkout, or a branch that is checked out nowhere. It asks only git. */
export class Survey {
  readonly history: History;
  private readonly tree: WorkingTree;

  constructor(readonly repository: Repository) {
    this.tree = new WorkingTree(repository);
    this.history = new History(repository);
  }

  /** Undefined during a merge, a rebase or a checkout, and before the first commit. */
  snapshot(settings: Surveying): Snapshot | undefined {
    const { checkout, git } = this.repository;
    const timeOf = (name: string): number =>
      statSync(join(checkout.gitDir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    this.history.nextRound();
    for (let readings = 0; readings < READINGS; readings++) {
      const [indexAt, head] = [timeOf('index'), this.settledHead()];
      if (!head) break;
      const work = { refs: new Refs(git), branch: branchOf(checkout), head };
      const snapshot = this.read(work, settings, ({ tree }, base, isIgnored) =>
        tree.changesSince(base, isIgnored),
      );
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

  /** What is committed on a branch. Undefined if it has been deleted. */
  ofBranch(refs: Refs, branch: string, settings: Surveying): Snapshot | undefined {
    const head = this.tipOf(refs, branch);
    return head
      ? this.read(
          { refs, branch, head },
          settings,
          ({ history }, base) => history.changes(base, head) ?? [],
        )
      : undefined;
  }

  /** Origin's, unless this clone has commits that origin never had. Deleting it there deletes it too. */
  private tipOf(refs: Refs, branch: string): string | undefined {
    const ref = `refs/remotes/origin/${branch}`;
    const [own, pushed] = [refs.at(`refs/heads/${branch}`), refs.at(ref)];
    if (!own || !pushed) return own?.upstream === ref ? undefined : (own ?? pushed)?.tip;
    const wasPushed =
      this.history.contains(pushed.tip, own.tip) ||
      this.history.reflog(ref, pushed.tip).some(({ commit }) => commit === own.tip);
    return (wasPushed ? pushed : own).tip;
  }

  private read(
    work: Pick<Snapshot, 'refs' | 'branch' | 'head'>,
    { target_branch, ignore_changes, reports = [] }: Surveying,
    changesSince: (
      survey: Survey,
      base: string,
      isIgnored: (path: string) => boolean,
    ) => FileChange[],
  ): Snapshot {
    const [{ history }, { branch, head }] = [this, work];
    const found = findTarget({ ...work, history, reports }, target_branch);
    const target = found ?? { name: NO_TARGET, tip: head };
    const base = history.mergeBase(head, target.tip);
    const isIgnored = matcherOf(ignore_changes);
    const [ignored, changes] = partition(
      changesSince(this, base ?? target.tip, isIgnored),
      ({ path }) => isIgnored(path),
    );
    const since = (commit: string): FileChange[] => changesSince(this, commit, isIgnored);
    const place = { ...work, target, ignored, since };
    if (!base) {
      const files = changes.map(({ path }): FileChange => ({ path, kind: 'unknown' }));
      return {
        ...place,
        base: target.tip,
        commits: [],
        formerly: [],
        files,
        caveat: CAVEATS.noBase,
      };
    }
    const commits = history.commits(head, base);
    const log = branch && commits.length > 0 ? history.reflog(`refs/heads/${branch}`, head) : [];
    return {
      ...place,
      base,
      commits,
      formerly: formerTips(log, branch, commits),
      files: changes,
      stale: this.staleFromAllBases(head, target.tip, changes, (survey, commit) =>
        changesSince(survey, commit, isIgnored).filter(({ path }) => !isIgnored(path)),
      ),
      caveat: found ? undefined : CAVEATS.noTarget,
    };
  }

  /** A branch has several merge bases once another branch that it merged has landed. */
  private staleFromAllBases(
    head: string,
    tip: string,
    changes: FileChange[],
    changesSince: (survey: Survey, base: string) => FileChange[],
  ): Finding[] | undefined {
    const bases = this.history.mergeBases(head, tip);
    if (bases.length < 2 || changes.length === 0) return undefined;
    return this.history.remembered(['stale', bases, tip, changes], () =>
      this.repository.inScratch((scratch) => {
        const [survey, base] = [new Survey(scratch), scratch.mergedBases(bases)];
        if (!base) return undefined;
        const files = changesSince(survey, base);
        const fates = fatesOf(files, survey.history.changes(base, tip, files) ?? []).map(
          (fate, at) =>
            isStale(fate)
              ? overMarkers(fate, files[at]!, scratch.markedIn(base, files[at]!.path))
              : fate,
        );
        return findStale(survey.history, { base, files }, tip, fates);
      }),
    );
  }
}
