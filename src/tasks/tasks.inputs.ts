import { normalise } from '../common/text.js';
import {
  agentName,
  AgentWriteInput,
  oneAgent,
  PageSize,
  ProjectInput,
  roleName,
  Wait,
  WriteInput,
} from '../core/common.inputs.js';
import type { Default } from '../core/defaults.js';
import {
  choice,
  clearable,
  commaSeparated,
  cursor,
  type FieldKind,
  flag,
  hash,
  id,
  identifier,
  line,
  listOf,
  markdown,
  pathText,
  time,
} from '../core/field-kinds.js';
import { Needed, nested, Optional } from '../core/input.js';
import { shaped } from '../core/shaped.field.js';
import { Branch, Commit, Files } from '../files/files.inputs.js';
import { importance, Subject, threadName } from '../mail/mail.inputs.js';
import type { Importance } from '../protocol/importance.js';
import { LIMITS } from '../protocol/limits.js';
import {
  FINISHED_STATES,
  TASK_STATES,
  type TaskState,
  Unlanded,
  type Verdict,
  VERDICTS,
} from './tasks.answers.js';

const ids = commaSeparated(listOf(id, LIMITS.idsPerCall, 0));

const Body = (): PropertyDecorator =>
  Optional(markdown, 'What is to be done, in Markdown, up to 256 KiB.');
const To = (kind = oneAgent): PropertyDecorator =>
  Optional(kind, 'The one agent that may claim it.');
const Role = (kind = roleName): PropertyDecorator =>
  Optional(kind, 'Only an agent that started with this role may claim it.');
const Paths = (): PropertyDecorator =>
  Optional(
    listOf(pathText, LIMITS.pathsPerCall, 0),
    'The files, folders, globs or resources that its claim reserves.',
  );
const Exclusive = (): PropertyDecorator =>
  Optional(
    flag,
    'false reserves its paths as shared, so that it keeps no other such task waiting. A new task is otherwise exclusive.',
  );
const After = (kind = ids): PropertyDecorator => Optional(kind, 'Tasks that must be done first.');
const Reviews = (kind = id): PropertyDecorator =>
  Optional(
    kind,
    'The task whose work it reviews. It is finished with a verdict, and not by that author.',
  );
const Rank = (): PropertyDecorator =>
  Optional(importance, 'The most important task is claimed first.');
const Thread = (): PropertyDecorator =>
  Optional(threadName, 'The thread for its mail; task-<id> if left out.');
const AsSeen = (): PropertyDecorator =>
  Optional(time, 'Its updated_at as you saw it. If it has changed since, nothing is done.');

export class CreateTaskInput extends AgentWriteInput {
  @Subject() subject!: string;
  @Body() body_md: Default<string> = '';
  @To() to?: string;
  @Role() role?: string;
  @Paths() paths?: string[];
  @Files() files?: string[];
  @Exclusive() exclusive?: boolean;
  @After() after?: number[];
  @Reviews() reviews?: number;
  @Rank() importance: Default<Importance> = 'normal';
  @Thread() thread_id?: string;
}

/** A key, or the id of a task that exists. */
const reference: FieldKind = {
  ...identifier,
  convert: (raw) => identifier.convert(typeof raw === 'string' ? normalise(raw.trim()) : raw),
};

export class PlannedTask {
  @Optional(reference, 'The name by which after and reviews of the other tasks can give it.')
  key?: string;

  @Subject() subject!: string;
  @Body() body_md?: string;
  @To() to?: string;
  @Role() role?: string;
  @Paths() paths?: string[];
  @Files() files?: string[];
  @Exclusive() exclusive?: boolean;
  @After(commaSeparated(listOf(reference, LIMITS.idsPerCall, 0))) after?: (string | number)[];
  @Reviews(reference) reviews?: string | number;
  @Rank() importance?: Importance;
  @Thread() thread_id?: string;
}

export class PlanInput extends AgentWriteInput {
  @Needed(
    listOf(nested(PlannedTask), LIMITS.tasksPerPlan),
    'Each is as for create. Its after and reviews take keys, or the ids of tasks that exist.',
  )
  tasks!: PlannedTask[];
}

export class UpdateTaskInput extends AgentWriteInput {
  @Needed(id, 'An open task that you created.')
  task_id!: number;

  @Optional(line, 'A line that says what is to be done.') subject?: string;
  @Body() body_md?: string;
  @To(clearable(oneAgent)) to?: string | null;
  @Role(clearable(roleName)) role?: string | null;
  @Paths() paths?: string[];
  @Files() files?: string[];
  @Exclusive() exclusive?: boolean;
  @After() after?: number[];
  @Reviews(clearable(id)) reviews?: number | null;
  @Rank() importance?: Importance;
  @Optional(threadName, 'The thread for its mail.') thread_id?: string;

  @Optional(flag, "Change it though it is another's.")
  force?: boolean;

  @AsSeen() updated_at?: string;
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

  @Optional(flag, 'The work is in the checkout, and not in that commit.')
  uncommitted?: boolean;

  @Optional(
    choice(VERDICTS),
    'Needed to finish a review. request_changes sends the work back with body_md.',
  )
  verdict?: Verdict;

  @Optional(
    flag,
    "Cancel or reopen it though it is another's. Its creator, and an agent at work on it, are told.",
  )
  force?: boolean;

  @AsSeen()
  updated_at?: string;
}

export class LandedInput extends WriteInput {
  @Optional(agentName, 'Your agent name.')
  agent_name?: string;

  @Needed(
    listOf(shaped(Unlanded), LIMITS.pageSize),
    'The tasks, as unlanded gave them. One that has other work by now is passed over.',
  )
  tasks!: Unlanded[];

  @Needed(hash, 'A commit of the target that has their work.')
  landed_in!: string;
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

export class TaskInput extends ProjectInput {
  @Needed(id, "The task's id.")
  id!: number;
}
