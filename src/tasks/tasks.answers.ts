import { type Static, type TBoolean, type TOptional, type TString, Type } from '@sinclair/typebox';
import {
  Answer,
  Id,
  Nullable,
  NullableText,
  OneOf,
  Strings,
  Time,
  TimedOut,
} from '../core/shapes.js';
import { Others, Reservations } from '../files/files.answers.js';
import { IMPORTANCES } from '../protocol/importance.js';

export const FINISHED_STATES = ['done', 'failed', 'cancelled'] as const;
export const TASK_STATES = ['open', 'claimed', ...FINISHED_STATES] as const;
export type TaskState = (typeof TASK_STATES)[number];

export const VERDICTS = ['approve', 'request_changes'] as const;
export type Verdict = (typeof VERDICTS)[number];

export const OUTCOMES = [
  ...FINISHED_STATES,
  ...VERDICTS,
  'given_back',
  'reopened',
  'session_ended',
] as const;
export type Outcome = (typeof OUTCOMES)[number];

const text = (description: string): TOptional<TString> =>
  Type.Optional(Type.String({ description }));
const flag = (description: string): TOptional<TBoolean> =>
  Type.Optional(Type.Boolean({ description }));

export const WaitsFor = Type.Union([
  Type.Object({
    kind: Type.Literal('task'),
    task_id: Id,
    state: OneOf(TASK_STATES),
    agent_name: NullableText,
  }),
  Type.Object({
    kind: Type.Literal('paths'),
    path: Type.String(),
    holder: Type.Union([Type.String(), Type.Null()], {
      description: 'null if the paths are too intricate to compare with what is held.',
    }),
  }),
  Type.Object({
    kind: Type.Literal('role'),
    role: Type.String(),
    other_than: text('It has the role, but may not have this task.'),
  }),
  Type.Object({
    kind: Type.Literal('agent'),
    agent_name: NullableText,
    other_than: text('Its author, or the agent that has just given it back.'),
  }),
]);
export type WaitsFor = Static<typeof WaitsFor>;

/** What its creator has said of a task. */
export const Terms = Type.Object({
  id: Id,
  subject: Type.String(),
  body_md: Type.String(),
  importance: OneOf(IMPORTANCES),
  created_by: Type.String(),
  to: NullableText,
  role: NullableText,
  paths: Strings,
  exclusive: Type.Boolean(),
  after: Type.Array(Id),
  reviews: Nullable(Id),
  thread_id: Type.String(),
});

const code = { branch: NullableText, commit: NullableText };
const result = {
  result: Type.Union([Type.String(), Type.Null()], { description: 'The text of its last finish.' }),
  result_truncated: flag('The message has all of it.'),
  landed_at: Nullable(Time),
};
const message_id = Type.Optional(Type.Integer({ description: 'The mail that has this text.' }));

const standing = {
  waits_for: Type.Array(WaitsFor, { description: 'Of an open task. Empty when it is ready.' }),
  stranded: Type.Boolean({
    description: 'It waits, perhaps through others, for a task that failed or was cancelled.',
  }),
};

export const Task = Type.Object({
  ...Terms.properties,
  state: OneOf(TASK_STATES),
  agent_name: Type.Union([Type.String(), Type.Null()], { description: 'Who has claimed it.' }),
  attempts: Type.Integer({ description: 'How often it was claimed.' }),
  ...code,
  ...result,
  message_id,
  verdict: Type.Optional(OneOf(VERDICTS)),
  kept_for: text('Its author, to whom a review has sent it back.'),
  ...Type.Partial(Type.Object(standing)).properties,
  created_at: Time,
  updated_at: Time,
});
export type Task = Static<typeof Task>;

export const ListedTask = Type.Object({
  ...Task.properties,
  body_truncated: flag('Its claim gives the whole body.'),
});
export type ListedTask = Static<typeof ListedTask>;

export const TaskAnswer = Answer({ task: Task });
export type TaskAnswer = Static<typeof TaskAnswer>;

export const PlanAnswer = Answer({ tasks: Type.Array(Task) });
export type PlanAnswer = Static<typeof PlanAnswer>;

const InCheckout = Type.Object(
  {
    is_here: Type.Boolean(),
    command: text('The git command that brings it.'),
    only_on: text('The machine that alone has it, or some of it.'),
  },
  { description: 'Added by the command line and the stdio tools.' },
);
export type InCheckout = Static<typeof InCheckout>;

/** Where the code of an attempt is. */
const Work = Type.Object({
  ...code,
  host: text('The machine on which it was made.'),
  checkout: text('Its folder there.'),
  uncommitted: flag('That folder has work which the commit lacks.'),
  landed_in: text('A commit of the target that has it.'),
  in_checkout: Type.Optional(InCheckout),
});
export type Work = Static<typeof Work>;

const BuildsOn = Type.Object({
  task_id: Id,
  subject: Type.String(),
  agent_name: NullableText,
  ...Work.properties,
  ...result,
  message_id,
});
export type BuildsOn = Static<typeof BuildsOn>;

const Earlier = Type.Object({
  agent_name: NullableText,
  outcome: OneOf(OUTCOMES),
  body_md: Type.String(),
  body_truncated: flag('The message has all of it.'),
  message_id,
  ...Work.properties,
  at: Time,
});
export type Earlier = Static<typeof Earlier>;

const Nearest = Type.Object({ task_id: Id, subject: Type.String(), ...standing });
export type Nearest = Static<typeof Nearest>;

export const ClaimAnswer = Answer({
  task: Type.Union([Task, Type.Null()], { description: 'null if none is ready.' }),
  reservations: Reservations,
  others: Others,
  builds_on: Type.Optional(Type.Array(BuildsOn, { description: 'The tasks that it comes after.' })),
  earlier: Type.Optional(
    Type.Array(Earlier, {
      description: 'Its last attempts, reviews and reopenings, oldest first.',
    }),
  ),
  nearest: Type.Optional(
    Type.Array(Nearest, { description: 'If none is ready: why the caller cannot have these.' }),
  ),
  timed_out: TimedOut,
});
export type ClaimAnswer = Static<typeof ClaimAnswer>;

export const FinishAnswer = Answer({ task: Task, released: Reservations });
export type FinishAnswer = Static<typeof FinishAnswer>;

export const WholeTaskAnswer = Answer({
  task: Task,
  builds_on: Type.Array(BuildsOn),
  earlier: Type.Array(Earlier),
});
export type WholeTaskAnswer = Static<typeof WholeTaskAnswer>;

/** A task that is done, and whose code nobody has seen in the target. */
export const Unlanded = Type.Object({ task_id: Id, ...code });
export type Unlanded = Static<typeof Unlanded>;

export const OwnUnlanded = Type.Object({
  ...Unlanded.properties,
  subject: Type.String(),
  in_review: Type.Boolean({ description: 'A review has yet to approve it.' }),
});
export type OwnUnlanded = Static<typeof OwnUnlanded>;

export const LandedAnswer = Answer({ task_ids: Type.Array(Id) });
export type LandedAnswer = Static<typeof LandedAnswer>;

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
