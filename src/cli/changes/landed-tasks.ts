// Which finished tasks have their work in the target.
import type { Report } from '../../changes/changes.answers.js';
import { isCommitId } from '../../protocol/place.js';
import type { Unlanded } from '../../tasks/tasks.answers.js';
import { hasWorkOf } from './comparison.js';
import type { History } from './history.js';
import { rewritesOf } from './lineage.rules.js';
import type { Refs } from './refs.js';
import type { Repository } from './repository.js';
import { NO_TARGET, type Snapshot, type Survey } from './survey.js';

type Code = Pick<Unlanded, 'branch' | 'commit'>;

/** The commit that has each one's work, if this clone knows it. Anyone may have typed these, so only an id or a branch counts. */
export function commitsOf(repository: Repository, refs: Refs, all: Code[]): (string | undefined)[] {
  const tipOf = (branch: string | null): string | undefined =>
    branch ? refs.typed(branch)?.tip : undefined;
  const names = all.map(({ branch, commit }) =>
    commit && isCommitId(commit) ? commit : tipOf(branch),
  );
  return names.some(Boolean) ? repository.commitsAt(names.map((name) => name ?? '-')) : [];
}

/** Whether `tip` has that work, also as its branch has rewritten it since. */
export function isWorkIn(
  history: History,
  refs: Refs,
  tip: string,
  commit: string,
  branch: string | null,
): boolean {
  const own = refs.at(`refs/heads/${branch}`);
  const rewrites =
    own && own.tip !== commit ? rewritesOf(history.reflog(own.ref, own.tip), commit) : [];
  return [commit, ...rewrites].some((each) => hasWorkOf(history, tip, each));
}

/** Those whose work git shows to be in this commit. */
export function tasksWithWorkIn<Task extends Code>(
  { repository, history, refs }: { repository: Repository; history: History; refs: Refs },
  tip: string,
  tasks: Task[],
): Task[] {
  const commits = commitsOf(repository, refs, tasks);
  return tasks.filter(
    ({ branch }, at) => commits[at] && isWorkIn(history, refs, tip, commits[at], branch),
  );
}

export const landedAmong = (
  { repository, history }: Survey,
  { refs, target }: Snapshot,
  tasks: Unlanded[],
): Unlanded[] =>
  target.name === NO_TARGET
    ? []
    : tasksWithWorkIn({ repository, history, refs }, target.tip, tasks);

/** Those whose work is in these reports. That tells of a landing whose commits this clone has never had. */
export const tasksIn = (reports: Report[], tasks: Unlanded[]): Unlanded[] =>
  tasks.filter(({ branch, commit }) =>
    reports.some((report) =>
      commit && isCommitId(commit)
        ? report.commits.some((each) => each.startsWith(commit.toLowerCase()))
        : report.branch === branch,
    ),
  );
