import { indented, quoted } from '../common/plain-text.js';
import type { ClaimAnswer, FinishAnswer, ListedTask, TasksAnswer } from '../tasks/tasks.answers.js';
import { releasedLine } from './file-texts.js';
import { lines, PEERS_WORDS, somePaths, within } from './lines.js';
import { termsOfTask } from './task-words.js';

const taskLine = (task: ListedTask, subjectLength = 100): string =>
  `Task ${task.id} (${termsOfTask(task)}) ${quoted(task.subject, subjectLength)}`;

const whole = (task: ListedTask, pathsAre: string, paths = task.paths): string =>
  lines(
    taskLine(task, Infinity),
    `By ${task.created_by}; mail about it goes in thread ${task.thread_id}.`,
    paths.length > 0 && `${pathsAre}: ${somePaths(paths, 2000)}`,
    indented(task.body_md, '  '),
    task.body_truncated && '(cut short; its claim gives it all)',
  );

export function claimText({ task, reservations }: ClaimAnswer): string {
  if (!task) return 'No task is ready for you.';
  const held = reservations.map(({ path }) => path);
  return lines(
    whole(task, 'Reserved until you call finish_task', held),
    task.after.length > 0 &&
      `It follows task ${within(60, task.after.map(String)).join(', ')}: see that task's thread for its report.`,
    PEERS_WORDS,
  );
}

export const finishText = (answer: FinishAnswer): string =>
  `Task ${answer.task.id} is ${answer.task.state}. ${releasedLine(answer)}` +
  (answer.task.state === 'open' ? ' It keeps its turn: to claim another, give task_id.' : '');

/** Only a task that was asked for by itself comes whole. */
export function tasksText({ tasks, has_more }: TasksAnswer, { ids }: { ids?: unknown }): string {
  if (tasks.length === 0) return 'No tasks.';
  return lines(
    ids !== undefined && tasks.length === 1
      ? whole(tasks[0]!, 'Paths')
      : tasks.map((task) => taskLine(task)),
    has_more && `More: after_id ${tasks.at(-1)!.id}.`,
    PEERS_WORDS,
  );
}
