import { fromNow, indented, oneLine } from '../../../common/plain-text.js';
import type {
  ClaimAnswer,
  FinishAnswer,
  ListedTask,
  TaskAnswer,
  TasksAnswer,
} from '../../../tasks/tasks.answers.js';
import { termsOfTask } from '../../../wording/task-words.js';
import { paragraphs, table } from '../../system/table.js';
import { releasedView, reservationsTable } from './file-views.js';
import { more } from './mail-views.js';

export const tasksTable = (tasks: ListedTask[]): string =>
  table(
    tasks,
    {
      task: ({ id }) => id,
      state: termsOfTask,
      since: ({ updated_at }) => fromNow(updated_at),
      subject: ({ subject }) => subject,
    },
    'No tasks.',
  );

export const tasksView = ({ tasks, has_more }: TasksAnswer): string =>
  paragraphs(tasksTable(tasks), more(has_more, `--after-id ${tasks.at(-1)?.id}`));

export const createdView = ({ task }: TaskAnswer): string =>
  `Created task ${task.id} in thread ${task.thread_id}.`;

export function claimView({ task, reservations }: ClaimAnswer): string {
  if (!task) return 'No task is ready for you.';
  return paragraphs(
    `Task ${task.id} from ${task.created_by}, in thread ${task.thread_id}: ${oneLine(task.subject)}`,
    indented(task.body_md),
    reservations.length > 0 && reservationsTable(reservations),
  );
}

export const finishView = (answer: FinishAnswer): string =>
  paragraphs(
    `Task ${answer.task.id} is ${answer.task.state}.`,
    answer.released.length > 0 && releasedView(answer),
  );
