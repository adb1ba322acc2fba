import { Type } from '@sinclair/typebox';
import { defineEvent, type EventOf } from '../core/events.js';
import { Landing } from './landings.answers.js';

export const LANDINGS_TOPIC = 'landings';

const topics = (): string[] => [LANDINGS_TOPIC];

/** Each event carries the whole landing, as it is afterwards. */
const shape = Type.Object({ landing: Landing });

export const LANDING_EVENTS = [
  defineEvent({ type: 'landing.joined', version: 1, shape, topics }),
  defineEvent({ type: 'landing.stepped', version: 1, shape, topics }),
  defineEvent({ type: 'landing.ended', version: 1, shape, topics }),
];

export type LandingEvent = EventOf<(typeof LANDING_EVENTS)[number]>;
