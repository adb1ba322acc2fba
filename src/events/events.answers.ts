import { Type, type Static } from '@sinclair/typebox';
import { Answer, TimedOut } from '../core/shapes.js';
import { Event } from './event-catalogue.js';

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
