import { excerpt, inlineCode } from '../common/text.js';
import type { Warning } from '../core/shapes.js';
import { storedPattern, type Pattern } from '../files/patterns/pattern.js';
import { boundedList } from '../mail/notices.rules.js';
import { FINISHED_STATES, type Task, type TaskState } from './tasks.answers.js';
import type { TaskRecord } from './tasks.entities.js';

export type StoredTask = Task & Pick<TaskRecord, 'files' | 'is_blocked'>;
export type TaskTitle = Pick<Task, 'id' | 'subject' | 'created_by'>;

export const shown = ({ files, is_blocked, ...task }: StoredTask): Task => task;

export const isFinished = (state: TaskState): boolean =>
  (FINISHED_STATES as readonly string[]).includes(state);

/** What comes after it cannot start, unless it is reopened. */
export const isLost = ({ state }: Pick<Task, 'state'>): boolean =>
  isFinished(state) && state !== 'done';

export const patternsOf = ({ paths, files }: Pick<TaskRecord, 'paths' | 'files'>): Pattern[] =>
  paths.map((path) => storedPattern(path, files.includes(path)));

/** Such as "is claimed by api". */
export function standingOf({ state, agent_name }: Pick<Task, 'state' | 'agent_name'>): string {
  if (state === 'claimed') return `is claimed by ${agent_name}`;
  return state === 'failed' ? 'has failed' : `is ${state}`;
}

export const taskList = (tasks: Omit<TaskTitle, 'created_by'>[]): string =>
  boundedList(tasks.map(({ id, subject }) => `Task ${id}: ${inlineCode(excerpt(subject, 200))}`));

export type StuckTask = Pick<Task, 'id' | 'state' | 'agent_name' | 'to'>;

export const stuckWarning = (task: StuckTask): Warning =>
  isLost(task)
    ? {
        code: 'task_stranded',
        detail: `Task ${task.id} ${standingOf(task)}, so what comes after it cannot start until it is reopened and done.`,
      }
    : {
        code: 'recipient_ended',
        detail: `Task ${task.id} is for ${task.to}, which has ended its session.`,
      };
