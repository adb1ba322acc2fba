import { fromNow, indented, oneLine } from '../../../common/plain-text.js';
import type {
  ClaimAnswer,
  FinishAnswer,
  ListedTask,
  PlanAnswer,
  TaskAnswer,
  TasksAnswer,
} from '../../../tasks/tasks.answers.js';
import { othersLines } from '../../../wording/file-texts.js';
import { lines } from '../../../wording/lines.js';
import { finishedLine, noneReady, pastLines } from '../../../wording/task-texts.js';
import { termsOfTask } from '../../../wording/task-words.js';
import { paragraphs, table } from '../../system/layout.js';
import { releasedView, reservationsTable } from './file-views.js';
import { more } from './mail-views.js';

export const tasksTable = (tasks: ListedTask[]): string =>
  table(
    tasks,
    {
      task: ({ id }) => id,
      state: termsOfTask,
      since: ({ updated_at }) => fromNow(updated_at),
      ...(tasks.some(({ branch }) => branch) && { branch: ({ branch }) => branch }),
      subject: ({ subject }) => subject,
    },
    'No tasks.',
  );

export const tasksView = ({ tasks, has_more }: TasksAnswer): string =>
  paragraphs(tasksTable(tasks), more(has_more, `--after-id ${tasks.at(-1)?.id}`));

export const createdView = ({ task }: TaskAnswer): string =>
  `Created task ${task.id} in thread ${task.thread_id}.`;

export const plannedView = ({ tasks }: PlanAnswer): string => tasksTable(tasks);

export function claimView(answer: ClaimAnswer): string {
  const { task, reservations } = answer;
  if (!task) return noneReady(answer);
  return paragraphs(
    `Task ${task.id} from ${task.created_by}, in thread ${task.thread_id}: ${oneLine(task.subject)}`,
    indented(task.body_md),
    lines(
      pastLines(answer),
      task.reviews !== null && 'Finish it with --verdict approve or request_changes.',
    ),
    reservations.length > 0 && reservationsTable(reservations),
    lines(othersLines(answer.others)),
  );
}

export const finishView = (answer: FinishAnswer): string =>
  paragraphs(finishedLine(answer), answer.released.length > 0 && releasedView(answer));
