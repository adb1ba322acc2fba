import type { Static, TObject } from '@sinclair/typebox';
import type { Instant } from './time.js';

/** A fact that a command decided on, before the log gives it a place. */
export interface NewEvent<Name extends string = string, Data = object> {
  type: Name;
  agent_name: string | null;
  data: Data;
}

export type Logged<E extends NewEvent = NewEvent> = E & { seq: number; at: Instant };

export interface EventType<Name extends string = string, Shape extends TObject = TObject> {
  type: Name;
  /** The shape of `data`. Stored events must keep matching it: only add optional members. */
  shape: Shape;
  /** What a waiting call can subscribe to, to be woken by this event. */
  topics?(event: NewEvent<Name, Static<Shape>>): string[];
}

export type EventOf<T> =
  T extends EventType<infer Name, infer Shape> ? NewEvent<Name, Static<Shape>> : never;

/** Stored with each event. A change that old events cannot match needs a new one and an upcast. */
export const EVENT_VERSION = 1;

const registry = new Map<string, EventType>();

export function defineEvent<const Name extends string, Shape extends TObject>(
  definition: EventType<Name, Shape>,
): EventType<Name, Shape> {
  registry.set(definition.type, definition);
  return definition;
}

export function topicsOf(event: NewEvent): string[] {
  return registry.get(event.type)?.topics?.(event as NewEvent<string, never>) ?? [];
}
