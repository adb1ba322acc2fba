import {
  agentName,
  AgentWriteInput,
  oneAgent,
  PageSize,
  ProjectInput,
  roleName,
  Wait,
} from '../core/common.inputs.js';
import type { Default } from '../core/defaults.js';
import {
  choice,
  commaSeparated,
  cursor,
  flag,
  id,
  listOf,
  markdown,
  pathText,
  time,
} from '../core/field-kinds.js';
import { Needed, Optional } from '../core/input.js';
import { Branch, Commit, Files } from '../files/files.inputs.js';
import { importance, Subject, threadName } from '../mail/mail.inputs.js';
import type { Importance } from '../protocol/importance.js';
import { LIMITS } from '../protocol/limits.js';
import { FINISHED_STATES, TASK_STATES, type TaskState } from './tasks.answers.js';

export class CreateTaskInput extends AgentWriteInput {
  @Subject()
  subject!: string;

  @Optional(markdown, 'What is to be done, in Markdown, up to 256 KiB.')
  body_md: Default<string> = '';

  @Optional(oneAgent, 'The one agent that may claim it.')
  to?: string;

  @Optional(roleName, 'Only an agent that started with this role may claim it.')
  role?: string;

  @Optional(
    listOf(pathText, LIMITS.pathsPerCall, 0),
    'The files, folders, globs or resources that its claim reserves.',
  )
  paths?: string[];

  @Files()
  files?: string[];

  @Optional(commaSeparated(listOf(id, LIMITS.idsPerCall, 0)), 'Tasks that must be done first.')
  after?: number[];

  @Optional(importance, 'The most important task is claimed first.')
  importance: Default<Importance> = 'normal';

  @Optional(threadName, 'The thread for its mail; task-<id> if left out.')
  thread_id?: string;
}

export class ClaimTaskInput extends AgentWriteInput {
  @Optional(id, 'This task; leave out for the next that is ready.')
  task_id?: number;

  @Wait('a task is ready')
  wait?: number;
}

export class FinishTaskInput extends AgentWriteInput {
  @Needed(id, 'A task that you have claimed, or to cancel or reopen, created.')
  task_id!: number;

  @Optional(choice([...FINISHED_STATES, 'open']), '`open` gives it back.')
  state: Default<Exclude<TaskState, 'claimed'>> = 'done';

  @Optional(markdown, 'What came of it, in Markdown.')
  body_md?: string;

  @Branch()
  branch?: string;

  @Commit()
  commit?: string;

  @Optional(
    flag,
    "Cancel or reopen it though it is another's. Its creator, and an agent at work on it, are told.",
  )
  force?: boolean;

  @Optional(time, 'Its updated_at as you saw it. If it has changed since, nothing is done.')
  updated_at?: string;
}

export class TasksInput extends ProjectInput {
  @Optional(choice(TASK_STATES), 'Only tasks in this state.')
  state?: TaskState;

  @Optional(agentName, 'Only tasks that this agent has claimed.')
  agent_name?: string;

  @Optional(commaSeparated(listOf(id, LIMITS.idsPerCall)), 'Only these tasks.')
  ids?: number[];

  @Wait('all of ids have finished')
  wait?: number;

  @Optional(cursor, 'Only tasks with a higher id: the next page.')
  after_id?: number;

  @Optional(cursor, 'Only tasks with a lower id: the next page of the newest.')
  before_id?: number;

  @Optional(choice(['oldest', 'newest']), 'Which come first; the oldest if left out.')
  sort?: 'oldest' | 'newest';

  @Optional(flag, 'Add how many tasks the project has in each state.')
  counts?: boolean;

  @PageSize()
  limit: Default<number> = 50;
}
