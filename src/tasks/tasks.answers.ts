import { Type, type Static } from '@sinclair/typebox';
import { Answer, Id, NullableText, OneOf, Strings, Time, TimedOut } from '../core/shapes.js';
import { Reservations } from '../files/files.answers.js';
import { IMPORTANCES } from '../protocol/importance.js';

export const FINISHED_STATES = ['done', 'failed', 'cancelled'] as const;
export const TASK_STATES = ['open', 'claimed', ...FINISHED_STATES] as const;
export type TaskState = (typeof TASK_STATES)[number];

export const Task = Type.Object({
  id: Id,
  subject: Type.String(),
  body_md: Type.String(),
  state: OneOf(TASK_STATES),
  importance: OneOf(IMPORTANCES),
  created_by: Type.String(),
  to: NullableText,
  role: NullableText,
  paths: Strings,
  after: Type.Array(Id),
  thread_id: Type.String(),
  agent_name: Type.Union([Type.String(), Type.Null()], { description: 'Who has claimed it.' }),
  created_at: Time,
  updated_at: Time,
});
export type Task = Static<typeof Task>;

export const ListedTask = Type.Object({
  ...Task.properties,
  body_truncated: Type.Optional(Type.Boolean({ description: 'Its claim gives the whole body.' })),
});
export type ListedTask = Static<typeof ListedTask>;

export const TaskAnswer = Answer({ task: Task });
export type TaskAnswer = Static<typeof TaskAnswer>;

export const ClaimAnswer = Answer({
  task: Type.Union([Task, Type.Null()], { description: 'null if none is ready.' }),
  reservations: Reservations,
  timed_out: TimedOut,
});
export type ClaimAnswer = Static<typeof ClaimAnswer>;

export const FinishAnswer = Answer({ task: Task, released: Reservations });
export type FinishAnswer = Static<typeof FinishAnswer>;

const count = Type.Integer();

const TaskCounts = Type.Object({
  open: count,
  claimed: count,
  done: count,
  failed: count,
  cancelled: count,
} satisfies Record<TaskState, unknown>);
export type TaskCounts = Static<typeof TaskCounts>;

export const TasksAnswer = Answer({
  tasks: Type.Array(ListedTask),
  has_more: Type.Boolean(),
  counts: Type.Optional(TaskCounts),
  timed_out: TimedOut,
});
export type TasksAnswer = Static<typeof TasksAnswer>;
