import type { Logged, NewEvent } from '../core/events.js';
import { runAll, type Queryable, type Statement } from './sql.js';
import type { EntityClass, Schema } from './tables.js';

/** Keeps read models in step with the log. It uses no clock, makes no ids and sends nothing. */
export interface Projection<E extends NewEvent = NewEvent> {
  name: string;
  /** Raise it when the same log would give other rows. Every project's are then rebuilt. */
  revision: number;
  /** Set if no other operation reads its tables, so that only these wait for a rebuild. */
  onlyReadBy?: string[];
  /** The tables that it alone writes, each keyed by `project_id` first. */
  tables: EntityClass<{ project_id: number }>[];
  handles: { type: E['type'] }[];
  /** The table whose `id` column a command fills with `nextId`. */
  numbered?: EntityClass<{ project_id: number; id: number }>;
  /**
   * Must give the same rows however the log is divided into calls. It may find stored rows only by
   * their key or by an `@Index` of their entity, as a replay's tables have no other index.
   */
  apply(schema: Schema, projectId: number, events: Logged<E>[]): Statement[];
  /**
   * Brings its rows in line with events whose free text was redacted. Without it the text is taken
   * out of its columns, which suits only small tables that copy text as it is.
   */
  amend?(db: Queryable, projectId: number, pages: AsyncIterable<Logged<E>[]>): Promise<void>;
}

/** An `amend` for rows whose text comes from one event each. */
export function pageByPage<E extends NewEvent>(
  statementsFor: (projectId: number, events: Logged<E>[]) => Statement[],
): NonNullable<Projection<E>['amend']> {
  return async (db, projectId, pages) => {
    for await (const events of pages) await runAll(db, statementsFor(projectId, events));
  };
}

export function handles(projection: Projection, event: NewEvent): boolean {
  return projection.handles.some(({ type }) => type === event.type);
}

export function project(
  projection: Projection,
  schema: Schema,
  projectId: number,
  events: Logged[],
): Statement[] {
  const relevant = events.filter((event) => handles(projection, event));
  return relevant.length > 0 ? projection.apply(schema, projectId, relevant) : [];
}
