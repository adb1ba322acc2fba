import { Type } from '@sinclair/typebox';
import { defineEvent, type EventOf } from '../core/events.js';
import { OneOf } from '../core/shapes.js';
import { Reservation } from './files.answers.js';
import type { Pattern } from './patterns/pattern.js';

export const RESERVATIONS_TOPIC = 'reservations';

const topics = (): string[] => [RESERVATIONS_TOPIC];

/** Each event carries the whole reservation: as it is afterwards, or as it was when it ended. */
const reservation = { reservation: Reservation };

const ReservationGranted = defineEvent({
  type: 'reservation.granted',
  version: 1,
  shape: Type.Object(reservation),
  topics,
});

const ReservationRenewed = defineEvent({
  type: 'reservation.renewed',
  version: 1,
  shape: Type.Object(reservation),
  topics,
});

const ReservationReleased = defineEvent({
  type: 'reservation.released',
  version: 1,
  shape: Type.Object({
    ...reservation,
    cause: OneOf(['requested', 'forced', 'session_ended', 'merged']),
    reason: Type.Optional(Type.String()),
  }),
  topics,
});
export type ReleaseCause = EventOf<typeof ReservationReleased>['data']['cause'];

const ReservationExpired = defineEvent({
  type: 'reservation.expired',
  version: 1,
  shape: Type.Object(reservation),
  topics,
});

const ReservationTransferred = defineEvent({
  type: 'reservation.transferred',
  version: 1,
  shape: Type.Object({ ...reservation, from: Type.String() }),
  topics,
});

export const RESERVATION_EVENTS = [
  ReservationGranted,
  ReservationRenewed,
  ReservationReleased,
  ReservationExpired,
  ReservationTransferred,
];

/** `pattern` is not stored: it spares the projection a second parse while the project is locked. */
export type ReservationEvent = EventOf<(typeof RESERVATION_EVENTS)[number]> & { pattern?: Pattern };
