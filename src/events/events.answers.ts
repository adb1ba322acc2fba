import { Type, type Static } from '@sinclair/typebox';
import { Answer, Id, NullableText, OneOf, Time, TimedOut } from '../core/shapes.js';
import { PROJECT_MODULES } from '../project-modules.js';

export const EVENT_NAMES = PROJECT_MODULES.flatMap(({ feature }): { type: string }[] =>
  'events' in feature ? feature.events : [],
).map(({ type }) => type);

export const Event = Type.Object({
  seq: Id,
  type: OneOf(EVENT_NAMES),
  at: Time,
  agent_name: NullableText,
  data: Type.Unsafe<object>(Type.Object({}, { description: 'Its members depend on the type.' })),
});
export type Event = Static<typeof Event>;

export const EventsAnswer = Answer({
  events: Type.Array(Event),
  has_more: Type.Boolean(),
  timed_out: TimedOut,
});
export type EventsAnswer = Static<typeof EventsAnswer>;

export const VerifyAnswer = Answer({
  ok: Type.Boolean(),
  differences: Type.Array(
    Type.Object({
      table: Type.String(),
      missing: Type.Integer(),
      unexpected: Type.Integer(),
      example: Type.String(),
    }),
  ),
});
export type VerifyAnswer = Static<typeof VerifyAnswer>;

export const ReplayAnswer = Answer({ events: Type.Integer() });
export type ReplayAnswer = Static<typeof ReplayAnswer>;

export const ImportAnswer = Answer({
  events: Type.Integer(),
  projects: Type.Optional(Type.Integer({ description: 'Present for an export of all projects.' })),
});
export type ImportAnswer = Static<typeof ImportAnswer>;
