import { Type, type Static } from '@sinclair/typebox';
import { AGENT_EVENTS } from '../agents/agents.events.js';
import type { EventType } from '../core/events.js';
import { Id, NullableText, OneOf, Time } from '../core/shapes.js';
import { RESERVATION_EVENTS } from '../files/files.events.js';
import { MessageAcked, MessageRead, MessageSent } from '../mail/mail.events.js';
import { PathAdded, ProjectCreated, RepoTied } from '../projects/projects.events.js';

/** Every type that the log can hold. */
export const EVENT_TYPES: Pick<EventType, 'type' | 'shape'>[] = [
  ProjectCreated,
  PathAdded,
  RepoTied,
  ...AGENT_EVENTS,
  MessageSent,
  MessageRead,
  MessageAcked,
  ...RESERVATION_EVENTS,
];

export const EVENT_NAMES = EVENT_TYPES.map(({ type }) => type);

export const Event = Type.Object({
  seq: Id,
  type: OneOf(EVENT_NAMES),
  at: Time,
  agent_name: NullableText,
  data: Type.Unsafe<object>(Type.Object({}, { description: 'Its members depend on the type.' })),
});
export type Event = Static<typeof Event>;
