import { indented, quoted } from '../../core/plain-text.js';
import { termsOfTask } from '../../core/task-words.js';
import type {
  ClaimAnswer,
  FinishAnswer,
  ListedTask,
  TasksAnswer,
} from '../../tasks/tasks.answers.js';
import { releasedLine } from './file-texts.js';
import { lines, PEERS_WORDS, somePaths } from './lines.js';

export const taskLine = (task: ListedTask, subjectLength = 100): string =>
  `Task ${task.id} (${termsOfTask(task)}) ${quoted(task.subject, subjectLength)}`;

const whole = (task: ListedTask, pathsAre: string): string =>
  lines(
    taskLine(task, Infinity),
    `By ${task.created_by}, in thread ${task.thread_id}.`,
    task.paths.length > 0 && `${pathsAre}: ${somePaths(task.paths, 2000)}`,
    indented(task.body_md, '  '),
    task.body_truncated && '(cut short; its claim gives it all)',
  );

export const claimText = ({ task }: ClaimAnswer): string =>
  task
    ? lines(whole(task, 'Reserved until you call finish_task'), PEERS_WORDS)
    : 'No task is ready for you.';

export const finishText = (answer: FinishAnswer): string =>
  `Task ${answer.task.id} is ${answer.task.state}. ${releasedLine(answer)}`;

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
