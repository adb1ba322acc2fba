import { type Static, Type } from '@sinclair/typebox';
import { Id, Nullable, NullableText, OneOf, Strings, Time } from '../core/shapes.js';

export const LIVE_STATUSES = ['active', 'idle'] as const;
export const LISTED_STATUSES = [...LIVE_STATUSES, 'ended', 'expected'] as const;
export const AGENT_STATUSES = [...LISTED_STATUSES, 'retired'] as const;

export const ACTIVITIES = ['working', 'needs_person', 'at_prompt', 'wakeable'] as const;
export type Activity = (typeof ACTIVITIES)[number];

export const Agent = Type.Object({
  agent_name: Type.String(),
  program: NullableText,
  model: NullableText,
  task_description: NullableText,
  host: NullableText,
  checkout: NullableText,
  checkout_id: Type.Optional(Type.String()),
  branch: NullableText,
  roles: Type.Optional(Strings),
  tasks: Type.Optional(
    Type.Array(Type.Object({ task_id: Id, subject: Type.String() }), {
      description: 'Those that it has claimed, the latest first. A listing has them.',
    }),
  ),
  status: OneOf(AGENT_STATUSES),
  activity: Type.Optional(OneOf(ACTIVITIES)),
  started_at: Nullable(Time),
  last_active_at: Nullable(Time),
});
export type Agent = Static<typeof Agent>;
