// What a verdict does. An approval counts only for the work as it was when its review was claimed.
import type { Roster } from '../../agents/agents.queries.js';
import type { Warning } from '../../core/shapes.js';
import { inBrief, type Notice } from '../../mail/notices.rules.js';
import { invalidField } from '../../protocol/problem.js';
import type { Verdict } from '../tasks.answers.js';
import type { Queueing, TaskReopened } from '../tasks.events.js';
import type { FinishTaskInput } from '../tasks.inputs.js';
import type { Reopenable } from '../tasks.queries.js';
import { type StoredTask, taskList } from '../tasks.rules.js';
import { admits, audienceOf, EVERY_AGENT, requeued } from '../who-gets-a-task.rules.js';

export function requireVerdict(
  { id, reviews }: StoredTask,
  { state, verdict }: FinishTaskInput,
): void {
  const isDue = reviews !== null && state === 'done';
  if (isDue && !verdict)
    throw invalidField(
      'verdict',
      `Task ${id} reviews task ${reviews}, so it is finished with a verdict.`,
      'Give approve, or request_changes with your notes in body_md.',
    );
  if (!isDue && verdict)
    throw invalidField(
      'verdict',
      reviews === null
        ? `Task ${id} is no review, so it takes no verdict.`
        : 'A verdict goes only with the state done.',
      'Leave verdict out.',
    );
}

/** Whether the work has been reopened since this review of it was claimed. */
export const isOutdated = (review: StoredTask, work: StoredTask): boolean =>
  work.state_seq > review.state_seq;

const reopening = (
  task: Reopenable,
  by: string | null,
  turn?: Partial<Queueing>,
): TaskReopened => ({
  type: 'task.reopened',
  agent_name: by,
  data: { task_id: task.id, cause: 'review', turn: requeued(task, turn) },
});

/** The reviews of work that is open again must see its next commit. */
export const reopenReviews = (reviews: Reopenable[], by: string): TaskReopened[] =>
  reviews.filter(({ state }) => state === 'done').map((review) => reopening(review, by));

/** Work that was kept for an author whose session has ended is open to others. */
export const noLongerKept = (task: Reopenable): TaskReopened => reopening(task, null);

export interface Judged {
  review: StoredTask;
  work: StoredTask;
  /** All the reviews of that work. */
  reviews: Reopenable[];
  isAuthorRunning: boolean;
}

/** What follows the review's own finish. */
export function afterVerdict(judged: Judged, verdict: Verdict, by: string): TaskReopened[] {
  const { review, work, reviews, isAuthorRunning } = judged;
  if (verdict === 'approve' && !isOutdated(review, work)) return [];
  const again = reopening({ ...review, state: 'done' }, by);
  if (verdict === 'approve' || work.state !== 'done') return [again];
  const kept_for = isAuthorRunning ? work.agent_name : null;
  return [again, reopening(work, by, { kept_for }), ...reopenReviews(reviews, by)];
}

export function outdatedWarning({ review, work }: Judged): Warning[] {
  const detail = `Task ${work.id} was reopened after you claimed this review, so the review is open again for its next commit.`;
  return isOutdated(review, work) ? [{ code: 'work_changed', detail }] : [];
}

/** Tells the creators of reviews that only the work's own author could have done. */
export function unreviewableNotices(
  work: StoredTask,
  reviews: Reopenable[],
  roster: Roster,
): Notice[] {
  const running = roster.filter(({ state }) => state === 'started');
  return reviews
    .filter((review) => review.state === 'open' && audienceOf(review) !== EVERY_AGENT)
    .filter(
      (review) =>
        running
          .filter((agent) => admits(review, agent))
          .map(({ name }) => name)
          .join() === work.agent_name,
    )
    .map((review) => ({
      to: review.created_by,
      importance: 'high',
      subject: `Only ${work.agent_name} could do this review, and it is the author: ${inBrief([review.subject])}`,
      body_md: taskList([review]),
      advice: ['unreviewable'],
      premises: [{ kind: 'task_open', id: review.id }],
    }));
}

export function sameCommitWarning(
  work: StoredTask,
  reviews: Reopenable[],
  { commit }: FinishTaskInput,
): Warning[] {
  const isAgain =
    work.outcome === 'done' &&
    work.commit === commit &&
    reviews.some(({ state }) => state === 'open');
  return isAgain
    ? [
        {
          code: 'same_commit',
          detail: 'Its review has seen this commit before, and now gets it again.',
        },
      ]
    : [];
}
