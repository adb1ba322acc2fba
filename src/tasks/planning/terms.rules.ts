import type { Roster } from '../../agents/agents.queries.js';
import { unique } from '../../common/collections.js';
import { nearNames } from '../../common/near-names.js';
import { isSameName, quote } from '../../common/text.js';
import type { Instant } from '../../common/time.js';
import type { Warning } from '../../core/shapes.js';
import type { Pattern } from '../../files/patterns/pattern.js';
import { didYouMean } from '../../protocol/next-step.js';
import { invalidField, Problem } from '../../protocol/problem.js';
import type { TaskCreated, TaskUpdated } from '../tasks.events.js';
import type { UpdateTaskInput } from '../tasks.inputs.js';
import type { TaskHead } from '../tasks.queries.js';
import {
  earlierOf,
  requireAsSeen,
  stateInWords,
  type StoredTask,
  type TaskTitle,
  taskUnavailable,
} from '../tasks.rules.js';
import { admits } from '../who-gets-a-task.rules.js';

export type FullTerms = Pick<StoredTask, keyof TaskCreated['data']>;

export const pathsOf = (patterns: Pattern[]): Pick<FullTerms, 'paths' | 'files'> => ({
  paths: patterns.map(({ path }) => path),
  files: patterns.filter(({ is_file }) => is_file).map(({ path }) => path),
});

export function termsOf(task: FullTerms): FullTerms {
  const { id, subject, body_md, importance, created_by, to, role, paths, files } = task;
  const { exclusive, after, reviews, thread_id } = task;
  return {
    id,
    subject,
    body_md,
    importance,
    created_by,
    to,
    role,
    paths,
    files,
    exclusive,
    after,
    reviews,
    thread_id,
  };
}

const authorOf = (reviewed: TaskHead | undefined): string | null =>
  reviewed?.state === 'done' ? reviewed.agent_name : null;

/** Refuses a review that nobody could ever do. */
export function requireReviewable(
  { to }: FullTerms,
  reviewed: TaskHead | undefined,
  name: string,
): void {
  if (reviewed?.reviews)
    throw invalidField(
      'reviews',
      `${name} is a review itself, and has no code of its own.`,
      'Review the task that has the work.',
    );
  if (to && reviewed && to === (reviewed.agent_name ?? reviewed.to))
    throw invalidField(
      'to',
      `${name} is the work of ${to}, and a review is never given to its author.`,
      'Name another agent, or none.',
    );
}

export function requireUnreviewed({ id }: StoredTask, [review]: TaskTitle[]): void {
  if (review)
    throw invalidField(
      'reviews',
      `Task ${review.id} reviews task ${id}, so that cannot be a review itself.`,
      'Create another task.',
    );
}

/** As it is stored once it has been created. `earlier` has the tasks that it comes after. */
export function newTask(
  terms: FullTerms,
  earlier: Map<number, TaskHead>,
  now: Instant,
): StoredTask {
  return {
    ...terms,
    state: 'open',
    agent_name: null,
    attempts: 0,
    created_at: now,
    updated_at: now,
    branch: null,
    commit: null,
    result: null,
    landed_at: null,
    message_id: null,
    outcome: null,
    kept_for: null,
    given_up_by: null,
    passed_over: [],
    setbacks: 0,
    place: 0,
    state_seq: 0,
    // True for any task with links, so that `withWaits` reads them and finds what the task really waits for.
    is_blocked: earlierOf(terms).length > 0,
    author: authorOf(earlier.get(terms.reviews ?? 0)),
  };
}

export function unfilledRole({ to, role }: FullTerms, roster: Roster): Warning[] {
  const running = roster.filter(({ state }) => state === 'started');
  if (role === null || running.some((agent) => admits({ to, role }, agent))) return [];
  const others = unique(running.flatMap(({ roles }) => roles ?? [])).filter(
    (each) => !isSameName(each, role),
  );
  const near = didYouMean(nearNames(role, others));
  const detail = `No running agent ${to ? `named ${to} ` : ''}has the role ${quote(role)}; the task is kept until one does. ${near}`;
  return [{ code: 'role_not_started', detail: detail.trim() }];
}

/** Its creator changes an open task, and so may anyone by force. */
export function requireUpdatable(
  task: StoredTask,
  by: string,
  { force, updated_at }: UpdateTaskInput,
): void {
  const { id, created_by } = task;
  if (by !== created_by && !force)
    throw new Problem(
      'not_holder',
      `Task ${id} was created by ${created_by}, so it is not yours to change.`,
      {
        hint: 'Ask its creator, or repeat with force.',
      },
    );
  requireAsSeen(task, updated_at);
  if (task.state !== 'open')
    throw taskUnavailable(
      id,
      `${stateInWords(task)}, and only an open task can be changed.`,
      `Reopen it first, or write in its thread, ${task.thread_id}.`,
    );
}

/** A task that is addressed anew is no longer kept for its author. */
export function updating(
  task: StoredTask,
  terms: FullTerms,
  by: string,
  isAddressed: boolean,
): TaskUpdated {
  const still = new Set(earlierOf(terms));
  // What a task no longer reviews is listed even if it still comes after it, as others waited for that review.
  const no_longer_after = earlierOf(task).filter(
    (id) => !still.has(id) || (id === task.reviews && id !== terms.reviews),
  );
  const kept_for = isAddressed ? null : task.kept_for;
  return { type: 'task.updated', agent_name: by, data: { ...terms, kept_for, no_longer_after } };
}
