// What has become of a branch that its checkout has left.
import type { Report } from '../../changes/changes.answers.js';
import type { History } from './history.js';
import { wasWorkedOn } from './lineage.rules.js';
import type { Refs } from './refs.js';
import type { Snapshot, Survey, Surveying } from './survey.js';

/** Whether it was only checked out here, as for a review, and the clone that made it reports it. */
function isCopy(
  { branch, head }: Snapshot,
  { clone }: Report,
  history: History,
  reports: Report[],
): boolean {
  const isOriginal = (other: Report): boolean =>
    other.clone !== clone &&
    (other.branch === branch || [...other.commits, ...other.formerly].includes(head));
  return reports.some(isOriginal) && !wasWorkedOn(history.reflog(`refs/heads/${branch}`, head));
}

/** The report's work as it is now, perhaps on a branch of another name. Undefined if it is gone, or is not this clone's. */
export function workLeftOf(
  report: Report,
  survey: Survey,
  refs: Refs,
  checkedOut: Set<string>,
  settings: Omit<Surveying, 'reports'> & { reports: Report[] },
): Snapshot | undefined {
  const found = survey.ofBranch(refs, report.branch, settings);
  if (found) return isCopy(found, report, survey.history, settings.reports) ? undefined : found;
  const reported = settings.reports
    .filter(({ clone }) => clone === report.clone)
    .map(({ branch }) => branch);
  const renamed = refs.branches.find(
    ({ name, tip, isRemote }) =>
      !isRemote && tip === report.commits[0] && !checkedOut.has(name) && !reported.includes(name),
  );
  return renamed && survey.ofBranch(refs, renamed.name, settings);
}
