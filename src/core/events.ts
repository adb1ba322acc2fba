import type { Static, TObject } from '@sinclair/typebox';
import type { Instant } from '../common/time.js';

/** A fact that a command decided on, before the log gives it a place. */
export interface NewEvent<Name extends string = string, Data = object> {
  type: Name;
  agent_name: string | null;
  data: Data;
}

export type Logged<E extends NewEvent = NewEvent> = E & { seq: number; at: Instant };

/** An event as the log and exports hold it, in the version that it was written in. */
export interface StoredEvent extends Omit<Logged, 'data'> {
  version: number;
  data: unknown;
}

/** The way from one version of an event's data to the next. */
export interface Upcast {
  /** The shape that it had, which an import still checks. */
  from: TObject;
  toNext(data: never): object;
}

export interface EventType<Name extends string = string, Shape extends TObject = TObject> {
  type: Name;
  /** Raise it, and add an upcast, when stored events would no longer match `shape`. */
  version: number;
  shape: Shape;
  /** One for each earlier version, by its number. */
  upcasts?: Record<number, Upcast>;
  /** Set if no reaction depends on it, so that it wakes no reactor. */
  isQuiet?: true;
  /** What a waiting call can subscribe to, to be woken by this event. */
  topics?(event: NewEvent<Name, Static<Shape>>): string[];
}

export type EventOf<T> =
  T extends EventType<infer Name, infer Shape> ? NewEvent<Name, Static<Shape>> : never;

export function defineEvent<const Name extends string, Shape extends TObject>(
  definition: EventType<Name, Shape>,
): EventType<Name, Shape> {
  return definition;
}

/** The types that a log can hold. It turns events into what is stored, and back. */
export class EventTypes {
  private readonly byName: Map<string, EventType>;

  constructor(readonly all: EventType[]) {
    this.byName = new Map(all.map((definition) => [definition.type, definition]));
    for (const { type, version, upcasts } of all) {
      for (let earlier = 1; earlier < version; earlier++)
        if (!upcasts?.[earlier]) throw new Error(`${type} has no upcast from version ${earlier}.`);
    }
  }

  /** The shape of its data in one version; nothing for a version that is newer than ours. */
  shapeOf(type: string, version: number): TObject | undefined {
    const known = this.named(type);
    return version === known.version ? known.shape : known.upcasts?.[version]?.from;
  }

  stamp({ seq, type, at, agent_name, data }: Logged): StoredEvent {
    return { seq, type, version: this.named(type).version, at, agent_name, data };
  }

  upcast({ seq, type, version, at, agent_name, data }: StoredEvent): Logged {
    const { version: current, upcasts } = this.named(type);
    for (; version < current; version++) data = upcasts![version]!.toNext(data as never);
    return { seq, type, at, agent_name, data: data as object };
  }

  topicsOf(event: NewEvent): string[] {
    return this.named(event.type).topics?.(event as NewEvent<string, never>) ?? [];
  }

  isQuiet({ type }: NewEvent): boolean {
    return this.named(type).isQuiet ?? false;
  }

  private named(type: string): EventType {
    const known = this.byName.get(type);
    if (!known) throw new Error(`No module declares the event ${type}.`);
    return known;
  }
}
