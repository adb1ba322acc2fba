import { Type } from '@sinclair/typebox';
import { definedOf } from '../common/collections.js';
import { nameKey } from '../common/text.js';
import { defineEvent, type EventOf } from '../core/events.js';
import { OneOf, Strings } from '../core/shapes.js';

const agent_name = Type.String();
const optionalText = Type.Optional(Type.String());

export const sessionTopic = (agentName: string): string => `session ${nameKey(agentName)}`;

const SessionStarted = defineEvent({
  type: 'session.started',
  version: 1,
  shape: Type.Object({
    agent_name,
    resumed: Type.Boolean(),
    program: optionalText,
    model: optionalText,
    task_description: optionalText,
    host: optionalText,
    checkout: optionalText,
    checkout_id: optionalText,
    branch: optionalText,
    roles: Type.Optional(Strings),
    session_id: optionalText,
    idle_timeout_seconds: Type.Optional(Type.Integer({ minimum: 0 })),
  }),
  topics: ({ data }) => [sessionTopic(data.agent_name)],
});

/** What a start may say about its agent. What it leaves out stays as it was. */
export type Details = Omit<EventOf<typeof SessionStarted>['data'], 'agent_name' | 'resumed'>;

const DETAILS = Object.keys(SessionStarted.shape.properties).filter(
  (name) => name !== 'agent_name' && name !== 'resumed',
) as (keyof Details)[];

export const detailsOf = (given: Details): Details =>
  definedOf(Object.fromEntries(DETAILS.map((name) => [name, given[name]])));

/** A start that names a place without an id has left the checkout of its last one. */
export const checkoutIdIn = ({ host, checkout, checkout_id }: Details): string | undefined =>
  checkout_id ?? ((host ?? checkout) === undefined ? undefined : '');

/** Of any agent's end or retirement. */
export const ENDINGS_TOPIC = 'endings';

const SessionEnded = defineEvent({
  type: 'session.ended',
  version: 1,
  shape: Type.Object({ agent_name, cause: OneOf(['requested', 'idle_timeout', 'retired']) }),
  topics: ({ data }) => [sessionTopic(data.agent_name), ENDINGS_TOPIC],
});

const AgentExpected = defineEvent({
  type: 'agent.expected',
  version: 1,
  shape: Type.Object({ agent_name }),
});

const AgentActivated = defineEvent({
  type: 'agent.activated',
  version: 1,
  shape: Type.Object({ agent_name }),
});

export const AgentRetired = defineEvent({
  type: 'agent.retired',
  version: 1,
  shape: Type.Object({ agent_name }),
  topics: ({ data }) => [sessionTopic(data.agent_name), ENDINGS_TOPIC],
});
export type AgentRetired = EventOf<typeof AgentRetired>;

const TaskChanged = defineEvent({
  type: 'agent.task_changed',
  version: 1,
  shape: Type.Object({ agent_name, task_description: Type.String() }),
});

export const AGENT_EVENTS = [
  SessionStarted,
  SessionEnded,
  AgentExpected,
  AgentActivated,
  AgentRetired,
  TaskChanged,
];

export type AgentEvent = EventOf<(typeof AGENT_EVENTS)[number]>;
