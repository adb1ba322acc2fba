import { type Static, Type } from '@sinclair/typebox';
import { defineEvent, type EventOf } from '../core/events.js';
import { Id, NullableText, OneOf, Strings } from '../core/shapes.js';
import { FINISHED_STATES, Terms, VERDICTS } from './tasks.answers.js';

export const TASKS_TOPIC = 'tasks';

const topics = (): string[] => [TASKS_TOPIC];
const optionalText = Type.Optional(Type.String());

const StoredTerms = Type.Object({
  ...Terms.properties,
  ...Type.Partial(Type.Pick(Terms, ['exclusive', 'reviews'])).properties,
  files: Strings,
});

/** What decides, besides its paths and its `after`, who gets an open task and when. */
const Queueing = Type.Object({
  ...Type.Pick(Terms, ['importance', 'to', 'role']).properties,
  kept_for: NullableText,
  given_up_by: NullableText,
  setbacks: Type.Integer({ minimum: 0, maximum: 1000 }),
});
export type Queueing = Static<typeof Queueing>;

/** Where the code of an attempt is. */
const CodeLocation = Type.Object({
  branch: optionalText,
  commit: optionalText,
  uncommitted: Type.Optional(Type.Literal(true)),
  host: optionalText,
  checkout: optionalText,
});
export type CodeLocation = Static<typeof CodeLocation>;

const work = Type.Optional(CodeLocation);

const TaskCreated = defineEvent({ type: 'task.created', version: 1, shape: StoredTerms, topics });
export type TaskCreated = EventOf<typeof TaskCreated>;

const TaskUpdated = defineEvent({
  type: 'task.updated',
  version: 1,
  shape: Type.Object({
    ...StoredTerms.properties,
    kept_for: NullableText,
    no_longer_after: Type.Array(Id),
  }),
  topics,
});
export type TaskUpdated = EventOf<typeof TaskUpdated>;

const TaskClaimed = defineEvent({
  type: 'task.claimed',
  version: 1,
  shape: Type.Object({ task_id: Id, agent_name: Type.String() }),
});

const TaskFinished = defineEvent({
  type: 'task.finished',
  version: 1,
  shape: Type.Object({
    task_id: Id,
    state: OneOf(FINISHED_STATES),
    agent_name: NullableText,
    work,
    verdict: Type.Optional(OneOf(VERDICTS)),
    reviews: Type.Optional(Id),
  }),
  topics,
});

const TaskReopened = defineEvent({
  type: 'task.reopened',
  version: 1,
  shape: Type.Object({
    task_id: Id,
    cause: OneOf(['requested', 'session_ended', 'review']),
    work,
    turn: Type.Optional(Queueing),
  }),
  topics,
});
export type TaskReopened = EventOf<typeof TaskReopened>;

const TaskLanded = defineEvent({
  type: 'task.landed',
  version: 1,
  shape: Type.Object({ task_id: Id, landed_in: Type.String() }),
});

export const TASK_EVENTS = [
  TaskCreated,
  TaskUpdated,
  TaskClaimed,
  TaskFinished,
  TaskReopened,
  TaskLanded,
];

export type TaskEvent = EventOf<(typeof TASK_EVENTS)[number]>;
