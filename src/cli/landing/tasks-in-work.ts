import { partition, unique } from '../../common/collections.js';
import { isSameName } from '../../common/text.js';
import type { TaskWork } from '../../landings/landings.answers.js';
import type { Clone } from '../changes/clone.js';
import { commitsOf, tasksWithWorkIn } from '../changes/landed-tasks.js';
import { namesIn } from '../checkout/git.js';
import { worksIn } from '../checkout/place.js';
import type { Job } from './job.js';
import { landedParts } from './landed-before.js';

// Which tasks' work a commit would bring to the target, as their reviews must have approved.

interface Authored {
  seconds: number;
  /** By these a commit is known again after a rebase, an amend or a cherry-pick. */
  marks: string[];
}

function authoredIn({ repository }: Clone, commit: string, without: string[]): Authored[] {
  const format = '--format=%at%n%ae%n%T%n%s';
  const log = repository.git(
    'log',
    '-z',
    '--no-merges',
    '--no-show-signature',
    format,
    commit,
    '--not',
    ...without,
    '--',
  );
  return namesIn(log).map((entry) => {
    const [time, author, ...rest] = entry.split('\n');
    return { seconds: Number(time), marks: rest.map((each) => `${time} ${author} ${each}`) };
  });
}

/**
 * The finished tasks whose changes `commit` contains, or with which it shares a commit. Tasks already in the
 * target are left out.
 */
function finishedIn(
  clone: Clone,
  commit: string,
  own: Authored[],
  landed: string[],
  finished: TaskWork[],
): TaskWork[] {
  const commits = commitsOf(clone.repository, clone.refs, finished);
  const marks = new Set(own.flatMap((each) => each.marks));
  // An unfinished attempt may have no commit of its own, but only those that it builds on.
  const whole = tasksWithWorkIn(
    clone,
    commit,
    finished.filter(({ is_done }) => is_done),
  );
  const hasPart = ({ task_id }: TaskWork, its: string): boolean => {
    const isShared = (without: string[]): boolean =>
      authoredIn(clone, its, without).some((each) => each.marks.some((mark) => marks.has(mark)));
    const isBelow = (other: string | undefined, at: number): other is string =>
      !!other && finished[at]!.task_id !== task_id && clone.history.contains(its, other);
    return isShared(landed) && isShared([...landed, ...commits.filter(isBelow)]);
  };
  const found = finished.filter(
    (task, at) => whole.includes(task) || (commits[at] && hasPart(task, commits[at])),
  );
  const inTarget = tasksWithWorkIn(clone, landed[0]!, found);
  return found.filter((task) => !inTarget.includes(task));
}

/**
 * The tasks whose work this commit has. A task that the lander has claimed counts if a commit was made after the
 * claim, or if HEAD is being landed and has no finished task's work. A lander without a name has the claims of
 * all agents in its checkout.
 */
export async function tasksInWork(
  job: Job,
  tip: string,
  name: string | undefined,
): Promise<number[]> {
  const { clone, call, work, settings } = job;
  const [{ work: all }, { agents }, parts] = await Promise.all([
    call('list_landing_work', {}),
    name ? { agents: [] } : call('list_agents', { live: true }),
    landedParts(job, settings, tip),
  ]);
  const names = name
    ? [name]
    : agents.filter((agent) => worksIn(agent, clone.checkout)).map(({ agent_name }) => agent_name);
  const [claims, finishes] = partition(all, ({ claimed_at }) => claimed_at !== null);
  const own = authoredIn(clone, work.commit, [tip, ...parts]);
  const finished = finishedIn(clone, work.commit, own, [tip, ...parts], finishes);
  const isInHand = finished.length === 0 && work.commit === clone.commitAt('HEAD');
  const finishedAt = commitsOf(clone.repository, clone.refs, finished).filter(
    (each) => each !== undefined,
  );
  const further = authoredIn(clone, work.commit, [tip, ...parts, ...finishedAt]);
  // Git notes whole seconds.
  const isSince = (time: string): boolean =>
    further.some(({ seconds }) => seconds + 1 > Date.parse(time) / 1000);
  const claimed = claims.filter(
    ({ agent_name, claimed_at }) =>
      names.some((each) => isSameName(each, agent_name!)) && (isInHand || isSince(claimed_at!)),
  );
  return unique([...finished, ...claimed].map(({ task_id }) => task_id));
}
