import { type Static, Type } from '@sinclair/typebox';
import { Answer, NullableText, OneOf, Strings, Time } from '../core/shapes.js';
import { LIMITS } from '../protocol/limits.js';
import { Unlanded } from '../tasks/tasks.answers.js';

/** No other member gets in, so a report cannot carry code. */
const CLOSED = { additionalProperties: false };

const Hash = Type.String({ pattern: '^[0-9a-f]{12,64}$' });
const Path = Type.String({ minLength: 1, maxLength: LIMITS.pathBytes });
const Count = Type.Integer({ minimum: 0, maximum: 2 ** 31 });

export const Hunk = Type.Object(
  {
    start: Type.Integer({ ...Count, description: 'How many lines of the base come before it.' }),
    removed: Count,
    new_start: Type.Integer({ ...Count, description: 'The same in the changed file.' }),
    added: Count,
    hash: Hash,
  },
  CLOSED,
);
export type Hunk = Static<typeof Hunk>;

export const FileChange = Type.Object(
  {
    path: Path,
    kind: OneOf(['edited', 'added', 'deleted', 'binary', 'unknown']),
    base: Type.Optional(Type.String({ ...Hash, description: 'Of the blob that was changed.' })),
    renamed_to: Type.Optional(Path),
    result: Type.Optional(Type.String({ ...Hash, description: 'Of the whole changed file.' })),
    hunks: Type.Optional(Type.Array(Hunk)),
    earlier: Type.Optional(
      Type.Array(Hash, {
        description: "Hunks and results of the branch's earlier commits. It is not used.",
      }),
    ),
  },
  CLOSED,
);
export type FileChange = Static<typeof FileChange>;

export const UNATTENDED = ['branch', 'worktree'] as const;
export type Unattended = (typeof UNATTENDED)[number];

const CollisionKind = OneOf(['conflict', 'stale', 'unknown']);

const Lines = Type.Array(Type.Array(Count, { minItems: 2, maxItems: 2 }), {
  maxItems: LIMITS.rangesPerCollision,
  description: 'First and last lines, in the changed file. Empty for the whole file.',
});
export type Lines = Static<typeof Lines>;

/** What a checkout has worked out. If one that is stale names another report, that one is stale. */
export const Finding = Type.Object(
  {
    kind: CollisionKind,
    path: Path,
    lines: Lines,
    other: Type.Optional(Type.Object({ version: Hash, path: Path, lines: Lines }, CLOSED)),
  },
  CLOSED,
);
export type Finding = Static<typeof Finding>;

const Author = Type.Object({ agent_name: NullableText, branch: Type.String() });

const place = {
  host: Type.String(),
  checkout: Type.String(),
  checkout_id: Type.Optional(Type.String()),
};

export const Collision = Type.Object({
  kind: CollisionKind,
  path: Type.String(),
  ...Author.properties,
  lines: Lines,
  notice_id: Type.Optional(Type.Integer({ description: 'The notice that told the agent of it.' })),
  of: Type.Optional(
    Type.Object(
      { ...Author.properties, ...place },
      { description: 'Whose it is, when all are listed.' },
    ),
  ),
  with: Type.Optional(
    Type.Object(
      { ...Author.properties, ...place },
      { description: 'The other side then, unless that is the target.' },
    ),
  ),
});
export type Collision = Static<typeof Collision>;

export const Change = Type.Object({
  ...Author.properties,
  ...place,
  target: Type.String(),
  set_aside: Type.Optional(
    Type.Boolean({ description: 'Its checkout has gone on to another branch.' }),
  ),
  paths: Strings,
  path_count: Type.Integer(),
  truncated: Type.Boolean({ description: 'More files changed than a report can name.' }),
  reported_at: Time,
});
export type Change = Static<typeof Change>;

export const ChangesAnswer = Answer({
  changes: Type.Array(Change),
  collisions: Type.Array(Collision),
  has_more: Type.Boolean(),
});
export type ChangesAnswer = Static<typeof ChangesAnswer>;

export const Report = Type.Object({
  version: Type.String(),
  ...Author.properties,
  ...place,
  clone: NullableText,
  target: Type.String(),
  base: Type.String(),
  set_aside: Type.Boolean(),
  commits: Strings,
  formerly: Strings,
  settled: Type.Array(Type.String(), {
    description: 'The reports that it could compare itself with.',
  }),
  files: Type.Array(FileChange),
});
export type Report = Static<typeof Report>;

export const ReportsAnswer = Answer({
  versions: Type.Array(Type.String(), { description: 'Of every report that stands.' }),
  reports: Type.Array(Report),
  unlanded: Type.Array(Unlanded, {
    description: 'The last 200 tasks whose work nobody has seen in the target.',
  }),
});
export type ReportsAnswer = Static<typeof ReportsAnswer>;

export const ReportedAnswer = Answer({ version: Type.String() });
export type ReportedAnswer = Static<typeof ReportedAnswer>;

export const DroppedAnswer = Answer({ dropped: Type.Boolean() });
export type DroppedAnswer = Static<typeof DroppedAnswer>;
