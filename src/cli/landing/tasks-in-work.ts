import { partition, unique } from '../../common/collections.js';
import type { TaskWork } from '../../landings/landings.answers.js';
import type { Clone } from '../changes/clone.js';
import { tasksWithWorkIn } from '../changes/landed-tasks.js';
import type { Work } from './merging.js';

/**
 * The tasks whose work a commit would bring to the target. A task that is still claimed counts if anything was
 * committed since its claim, or if the commit has no finished task's work.
 */
export function tasksInWork(
  clone: Clone,
  { commit }: Work,
  tip: string,
  all: TaskWork[],
): number[] {
  const { repository } = clone;
  const [claimed, done] = partition(all, ({ claimed_at }) => claimed_at !== null);
  const within = tasksWithWorkIn(clone, commit, done);
  const landed = tasksWithWorkIn(clone, tip, within);
  const finished = within.filter((each) => !landed.includes(each));
  // An author's date outlasts a rebase. Git notes whole seconds.
  const dates =
    repository
      .git('log', '--no-merges', '--no-show-signature', '--format=%at', commit, `^${tip}`, '--')
      ?.split('\n') ?? [];
  const begun = claimed.filter(
    ({ claimed_at }) =>
      finished.length === 0 || dates.some((date) => Number(date) * 1000 >= Date.parse(claimed_at!)),
  );
  return unique([...finished, ...begun].map(({ task_id }) => task_id));
}
