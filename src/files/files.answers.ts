import { type Static, Type } from '@sinclair/typebox';
import { Answer, Id, Nullable, NullableText, OneOf, Strings, Time } from '../core/shapes.js';
import { Message } from '../mail/mail.answers.js';

export const TURN_SCOPES = ['checkout', 'project'] as const;
export type TurnScope = (typeof TURN_SCOPES)[number];

export const Reservation = Type.Object({
  id: Id,
  agent_name: Type.String(),
  path: Type.String(),
  is_file: Type.Optional(
    Type.Boolean({
      description: "It covers nothing beneath it, though its name could be a folder's.",
    }),
  ),
  exclusive: Type.Boolean(),
  reason: NullableText,
  created_at: Time,
  expires_at: Time,
  task_id: Type.Optional(
    Type.Integer({
      ...Id,
      description: "It lasts as long as this task's claim, and never expires.",
    }),
  ),
  turn_scope: Type.Optional(OneOf(TURN_SCOPES)),
});
export type Reservation = Static<typeof Reservation>;

export const Reservations = Type.Array(Reservation);

export const Conflict = Type.Object({
  path: Type.String(),
  example_path: Type.String({ description: 'A concrete path that both cover.' }),
  reservation: Reservation,
  holder_last_active_at: Nullable(Time),
});
export type Conflict = Static<typeof Conflict>;

export const NotHeld = Type.Object({ path: Type.String(), detail: Type.String() });
export type NotHeld = Static<typeof NotHeld>;

const unread = Type.Integer({ description: 'How many unread messages the agent has.' });
const not_held = Type.Array(NotHeld);
const has_more = Type.Boolean();

const queued = Type.Optional(Type.Boolean({ description: 'It is in line with no call open.' }));

const Sharer = Type.Object({
  agent_name: NullableText,
  paths: Strings,
  reason: NullableText,
  branch: Type.Optional(Type.String({ description: 'Set if it has unmerged changes there.' })),
});
export type Sharer = Static<typeof Sharer>;

export const Others = Type.Optional(
  Type.Array(Sharer, { description: 'For shared paths: who else is in those files, and why.' }),
);

export const ReserveAnswer = Answer({
  reservations: Reservations,
  others: Others,
  unread,
  queued,
  conflicts: Type.Optional(Type.Array(Conflict, { description: 'What it is queued behind.' })),
  ahead: Type.Optional(Type.Array(Type.String(), { description: 'The agents before it in line.' })),
});
export type ReserveAnswer = Static<typeof ReserveAnswer>;

export const ReservationsAnswer = Answer({ reservations: Reservations, has_more });
export type ReservationsAnswer = Static<typeof ReservationsAnswer>;

export const ReleaseAnswer = Answer({
  released: Reservations,
  not_held,
  unread,
  unqueued: Type.Optional(
    Type.Array(Type.String(), { description: 'No longer in line for these.' }),
  ),
});
export type ReleaseAnswer = Static<typeof ReleaseAnswer>;

export const CheckAnswer = Answer({
  conflicts: Type.Array(Conflict),
  truncated: Type.Optional(
    Type.Boolean({ description: "More conflicts exist; each path's first is always listed." }),
  ),
});
export type CheckAnswer = Static<typeof CheckAnswer>;

export const RenewAnswer = Answer({ reservations: Reservations, not_held });
export type RenewAnswer = Static<typeof RenewAnswer>;

export const HandoffAnswer = Answer({ reservations: Reservations, message: Message });
export type HandoffAnswer = Static<typeof HandoffAnswer>;

export const ForceReleaseAnswer = Answer({ released: Reservations });
export type ForceReleaseAnswer = Static<typeof ForceReleaseAnswer>;

export const WaitersAnswer = Answer({
  waiters: Type.Array(
    Type.Object({
      agent_name: Type.String(),
      paths: Strings,
      held_paths: Type.Array(Type.String(), { description: 'Those of them that others hold.' }),
      exclusive: Type.Boolean(),
      reason: NullableText,
      since: Time,
      queued,
      task_id: Type.Optional(Type.Integer({ description: 'The task, if it is a claim.' })),
      blocked_by: Type.Array(
        Type.Object({ reservation_id: Id, agent_name: Type.String(), path: Type.String() }),
      ),
    }),
  ),
});
export type WaitersAnswer = Static<typeof WaitersAnswer>;

export const DENIALS = ['edit', 'commit'] as const;

export const Refusal = Type.Object({
  agent_name: Type.String(),
  kind: OneOf(['reserve', 'claim', ...DENIALS]),
  path: Type.String(),
  reservation_id: Id,
  holder: Type.String({ description: 'Who is in its way, or was then.' }),
  held_path: Type.String(),
  refused_at: Time,
  is_blocked: Type.Boolean({
    description:
      'Another agent still holds the path, and this one has neither had it nor ended since.',
  }),
});
export type Refusal = Static<typeof Refusal>;

export const RefusalsAnswer = Answer({ refusals: Type.Array(Refusal) });
export type RefusalsAnswer = Static<typeof RefusalsAnswer>;

export const HoldersAnswer = Answer({ holders: Strings });
export type HoldersAnswer = Static<typeof HoldersAnswer>;

/** A stretch of time in which a reservation stayed the same. */
export const Stretch = Type.Object({
  ...Reservation.properties,
  from: Time,
  until: Time,
  ended_by: Nullable(OneOf(['renewed', 'released', 'expired', 'transferred'])),
  forced: Type.Optional(
    Type.Object(
      { agent_name: Type.String(), reason: NullableText },
      { description: 'Who released it by force, and why.' },
    ),
  ),
});
export type Stretch = Static<typeof Stretch>;

export const HistoryAnswer = Answer({ stretches: Type.Array(Stretch), has_more, now: Time });
export type HistoryAnswer = Static<typeof HistoryAnswer>;
