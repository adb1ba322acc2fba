import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { type Problem, REBUILDING, unavailable } from '../../protocol/problem.js';
import { Catalogue } from '../catalogue.js';
import { Database } from '../database.js';
import type { Projection } from '../projection.js';
import type { Queryable } from '../sql.js';
import { listRebuilds } from './rebuilds.queries.js';

const PATIENCE_MS = 10_000;
const POLL_MS = 50;

export interface PendingRebuild {
  projectId: number;
  projection: Projection;
  /** How many of the project's events are done, and how many there are. */
  through: number;
  total: number;
  /** Whether a call has had to wait for it. */
  isAwaited: boolean;
}

/** Any call may need such a projection, and some read it across projects. */
export const isEssential = ({ projection }: PendingRebuild): boolean => !projection.onlyReadBy;

export function describeProgress(rebuilds: PendingRebuild[]): string {
  const left = rebuilds.reduce((sum, { through, total }) => sum + total - through, 0);
  const names = new Set(rebuilds.map(({ projection }) => projection.name));
  return `${left} events are left to replay, for ${[...names].join(' and ')}.`;
}

const notRebuilt = (rebuilds: PendingRebuild[]): Problem =>
  unavailable(REBUILDING, `${describeProgress(rebuilds)} Try again in a moment.`);

/** Keeps calls and commands away from rows that a changed projection has yet to make anew. */
@Injectable()
export class Rebuilds implements OnModuleInit {
  /** It only shrinks, as a release that would add to it also stops this instance. */
  pending: PendingRebuild[] = [];

  constructor(
    private readonly database: Database,
    private readonly catalogue: Catalogue,
  ) {}

  async onModuleInit(): Promise<void> {
    this.pending = (await listRebuilds(this.database)).map((row) => ({
      projectId: row.project_id,
      projection: this.catalogue.projections.find(({ name }) => name === row.projection)!,
      through: row.through_seq ?? 0,
      total: row.last_seq,
      isAwaited: false,
    }));
  }

  requireEssentials(): void {
    if (this.pending.some(isEssential)) throw notRebuilt(this.pending.filter(isEssential));
  }

  untilEssentialsDone(): Promise<void> {
    return this.until(isEssential);
  }

  /** Waits for a project's rebuilds: those that an operation reads, or all. */
  untilDone(projectId: number, operation?: string): Promise<void> {
    return this.until(
      ({ projectId: its, projection }) =>
        its === projectId && (!operation || (projection.onlyReadBy?.includes(operation) ?? true)),
    );
  }

  /**
   * The projections that a write must apply; a rebuild takes its events from the log instead.
   * Ask with the project locked, as any instance may finish one.
   */
  async projectionsInStep(db: Queryable, projectId: number): Promise<Projection[]> {
    const { projections } = this.catalogue;
    if (!this.pending.some((rebuild) => rebuild.projectId === projectId)) return projections;
    const behind = (await listRebuilds(db, projectId)).map(({ projection }) => projection);
    return projections.filter(({ name }) => !behind.includes(name));
  }

  private async until(isNeeded: (rebuild: PendingRebuild) => boolean): Promise<void> {
    for (let waited = 0; ; waited += POLL_MS) {
      const needed = this.pending.filter(isNeeded);
      if (needed.length === 0) return;
      if (waited >= PATIENCE_MS) throw notRebuilt(needed);
      for (const rebuild of needed) rebuild.isAwaited = true;
      await sleep(POLL_MS);
    }
  }
}
