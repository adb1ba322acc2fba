import { Type } from '@sinclair/typebox';
import { defineEvent, type EventOf } from '../core/events.js';
import { Id, NullableText, OneOf, Strings } from '../core/shapes.js';
import { FINISHED_STATES, Task } from './tasks.answers.js';

export const TASKS_TOPIC = 'tasks';

const topics = (): string[] => [TASKS_TOPIC];

const TaskCreated = defineEvent({
  type: 'task.created',
  version: 1,
  shape: Type.Object({
    ...Type.Omit(Task, ['state', 'agent_name', 'created_at', 'updated_at']).properties,
    files: Strings,
  }),
  topics,
});
export type TaskCreated = EventOf<typeof TaskCreated>;

const TaskClaimed = defineEvent({
  type: 'task.claimed',
  version: 1,
  shape: Type.Object({ task_id: Id, agent_name: Type.String() }),
});

const TaskFinished = defineEvent({
  type: 'task.finished',
  version: 1,
  shape: Type.Object({ task_id: Id, state: OneOf(FINISHED_STATES), agent_name: NullableText }),
  topics,
});

const TaskReopened = defineEvent({
  type: 'task.reopened',
  version: 1,
  shape: Type.Object({ task_id: Id, cause: OneOf(['requested', 'session_ended']) }),
  topics,
});

export const TASK_EVENTS = [TaskCreated, TaskClaimed, TaskFinished, TaskReopened];

export type TaskEvent = EventOf<(typeof TASK_EVENTS)[number]>;
