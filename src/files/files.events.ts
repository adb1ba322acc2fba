import { Type } from '@sinclair/typebox';
import { defineEvent, type EventOf } from '../core/events.js';
import { OneOf } from '../core/shapes.js';
import { Reservation } from './files.answers.js';

export const HOLDS_TOPIC = 'holds';

const topics = (): string[] => [HOLDS_TOPIC];

/** Each event carries the whole hold: as it is afterwards, or as it was when it ended. */
const hold = { reservation: Reservation };

const ReservationGranted = defineEvent({
  type: 'reservation.granted',
  shape: Type.Object(hold),
  topics,
});

const ReservationRenewed = defineEvent({
  type: 'reservation.renewed',
  shape: Type.Object(hold),
  topics,
});

const ReservationReleased = defineEvent({
  type: 'reservation.released',
  shape: Type.Object({
    ...hold,
    cause: OneOf(['requested', 'forced', 'session_ended', 'merged']),
    reason: Type.Optional(Type.String()),
  }),
  topics,
});
export type ReleaseCause = EventOf<typeof ReservationReleased>['data']['cause'];

const ReservationExpired = defineEvent({
  type: 'reservation.expired',
  shape: Type.Object(hold),
  topics,
});

const ReservationTransferred = defineEvent({
  type: 'reservation.transferred',
  shape: Type.Object({ ...hold, from: Type.String() }),
  topics,
});

export const HOLD_EVENTS = [
  ReservationGranted,
  ReservationRenewed,
  ReservationReleased,
  ReservationExpired,
  ReservationTransferred,
];

export type HoldEvent = EventOf<(typeof HOLD_EVENTS)[number]>;
