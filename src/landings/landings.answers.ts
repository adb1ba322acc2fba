import { type Static, Type } from '@sinclair/typebox';
import { Answer, Id, Nullable, NullableText, OneOf, Time } from '../core/shapes.js';
import { Reservations } from '../files/files.answers.js';

/** One that is `aside` has failed on top of others. It keeps its place, but nothing is built on it. */
export const STEPS = ['merging', 'checking', 'passed', 'aside'] as const;
export const ENDINGS = ['landed', 'conflict', 'failed', 'refused', 'abandoned'] as const;
export type Ending = (typeof ENDINGS)[number];

export const Landing = Type.Object({
  id: Id,
  agent_name: NullableText,
  target: Type.String(),
  branch: Type.String({ description: 'Empty if the commit is on none.' }),
  commit: Type.String(),
  task_ids: Type.Array(Id),
  host: Type.String(),
  clone: Type.String({ description: 'The same for all worktrees of a clone.' }),
  detached: Type.Boolean({ description: 'Its outcome is mailed.' }),
  state: OneOf([...STEPS, ...ENDINGS]),
  base: NullableText,
  candidate: Nullable(
    Type.String({
      description: 'The merge onto base. Once it has landed, the commit of the target.',
    }),
  ),
  published: Nullable(
    Type.Boolean({ description: 'Whether the remote took the candidate, if it was offered.' }),
  ),
  files: Type.Array(Type.String(), { description: 'Those that conflict.' }),
  detail: NullableText,
  joined_at: Time,
  updated_at: Time,
});
export type Landing = Static<typeof Landing>;

export const LandingAnswer = Answer({ landing: Landing });
export type LandingAnswer = Static<typeof LandingAnswer>;

export const LineAnswer = Answer({
  landing: Landing,
  line: Type.Array(Landing, {
    description: 'Those for its target whose landers are alive, the first first.',
  }),
  version: Type.String(),
});
export type LineAnswer = Static<typeof LineAnswer>;

export const EndedAnswer = Answer({ landing: Landing, released: Reservations });
export type EndedAnswer = Static<typeof EndedAnswer>;

export const LandingsAnswer = Answer({
  line: Type.Array(Landing, { description: 'Those whose landers are alive, the first first.' }),
  recent: Type.Array(Landing, { description: 'Those that have ended, the newest first.' }),
});
export type LandingsAnswer = Static<typeof LandingsAnswer>;

const Work = Type.Object({
  task_id: Id,
  branch: NullableText,
  commit: NullableText,
  agent_name: NullableText,
  is_done: Type.Boolean({
    description: 'False for a claim, and for an attempt that was left unfinished.',
  }),
  claimed_at: Nullable(
    Type.String({ ...Time, description: 'Set for a claim, and null for a finish.' }),
  ),
});
export type TaskWork = Static<typeof Work>;

export const WorkAnswer = Answer({ work: Type.Array(Work) });
export type WorkAnswer = Static<typeof WorkAnswer>;
