import { type Static, Type } from '@sinclair/typebox';
import { Answer, Id, NullableText, OneOf, Time } from '../core/shapes.js';
import { Unanswered } from '../threads/threads.answers.js';

/** The most pressing first. */
export const KINDS = [
  'needs_person',
  'stalled',
  'stranded',
  'failed_landing',
  'blocked',
  'unanswered',
  'conflict',
  'unlanded',
] as const;

const Item = Type.Object({
  kind: OneOf(KINDS),
  key: Type.String({ description: 'The same for as long as it is the same matter.' }),
  agent_name: NullableText,
  since: Time,
  detail: Type.String({ description: "What is the matter. Quoted parts are agents' words." }),
  next: Type.String({ description: 'What a person can do about it.' }),
  host: NullableText,
  checkout: NullableText,
  branch: NullableText,
  task_id: Type.Optional(Id),
  landing_id: Type.Optional(Id),
  message: Type.Optional(Unanswered),
});
export type AttentionItem = Static<typeof Item>;

export const HAPPENINGS = [
  'landed',
  'turned_back',
  'done',
  'sent_back',
  'failed',
  'started',
  'ended',
  'threads',
] as const;

const Happening = Type.Object({
  what: OneOf(HAPPENINGS),
  count: Type.Integer(),
  latest: Type.Array(Type.String(), {
    description: 'Up to five: branches, tasks, agents or subjects.',
  }),
});
export type Happening = Static<typeof Happening>;

export const AttentionAnswer = Answer({
  items: Type.Array(Item),
  more: Type.Array(Type.Object({ kind: OneOf(KINDS), count: Type.Integer() }), {
    description: 'How many the limit has left out.',
  }),
  meanwhile: Type.Optional(Type.Array(Happening)),
});
export type AttentionAnswer = Static<typeof AttentionAnswer>;
