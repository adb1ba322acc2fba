import { Injectable } from '@nestjs/common';
import type { Logged, NewEvent } from '../core/events.js';
import type { Statement } from './sql.js';

/** Keeps read models in step with the log. It uses no clock, makes no ids and sends nothing. */
export interface Projection<E extends NewEvent = NewEvent> {
  name: string;
  /** The tables that it alone writes, each keyed by `project_id` first. */
  tables: string[];
  handles: { type: E['type'] }[];
  /** The table whose `id` column a command fills with `nextId(table)`. */
  numbered?: string;
  /** Must give the same rows however the log is divided into calls. */
  apply(projectId: number, events: Logged<E>[]): Statement[];
}

export function handles(projection: Projection, event: NewEvent): boolean {
  return projection.handles.some(({ type }) => type === event.type);
}

export function project(projection: Projection, projectId: number, events: Logged[]): Statement[] {
  const relevant = events.filter((event) => handles(projection, event));
  return relevant.length > 0 ? projection.apply(projectId, relevant) : [];
}

/** Each feature's module adds its projections here. */
@Injectable()
export class Projections {
  readonly all: Projection[] = [];

  add(...projections: Projection[]): void {
    this.all.push(...projections);
  }
}
