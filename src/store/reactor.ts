import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type BeforeApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { SchedulerRegistry } from '@nestjs/schedule';
import pLimit from 'p-limit';
import { entry } from '../common/collections.js';
import { addSeconds, earliest, millisecondsBetween } from '../common/time.js';
import { Log } from '../core/log.js';
import { Catalogue } from './catalogue.js';
import { ChangeFeed } from './change-feed.js';
import { Database } from './database.js';
import { readDueTime, setDueTime, type DueTime } from './project-head.js';
import type { NextSteps, Reaction } from './reaction.js';
import { Rebuilds } from './replay/rebuilds.js';
import { Writer } from './writer.js';

/** Between two passes a project rests this long, or four times as long as its looks took. */
const [SHORTEST_REST_MS, LONGEST_REST_MS] = [100, 1000];
/** After an act or a failure, unless a commit wakes it sooner. */
const RETRY_SECONDS = 1;
const LOOKS_AT_ONCE = 3;
const LAST_PASS_MS = 2000;
/** A timer cannot wait much longer. The check of the database finds later deadlines. */
const LONGEST_TIMER_MS = 2 ** 30;

/** Times are by `performance.now`. */
class Alarm {
  ringsAt = Infinity;
  restsUntil = 0;
  isInPass = false;
  readonly wantedSince = new Map<Reaction, number>();
}

/**
 * Runs every module's reactions in a project: after a commit that may concern them, and at their next
 * deadline. That is stored as the project's `due_at`, so any instance takes over from one that dies.
 */
@Injectable()
export class Reactor implements OnModuleInit, BeforeApplicationShutdown {
  private readonly alarms = new Map<number, Alarm>();
  private readonly inTurn = pLimit(LOOKS_AT_ONCE);
  private reactions: Reaction[] = [];
  private isStopped = false;

  constructor(
    private readonly modules: ModuleRef,
    private readonly timers: SchedulerRegistry,
    private readonly catalogue: Catalogue,
    private readonly database: Database,
    private readonly rebuilds: Rebuilds,
    private readonly writer: Writer,
    private readonly log: Log,
    feed: ChangeFeed,
  ) {
    feed.onDue = (projectId, inMs) => this.wake(projectId, inMs);
  }

  onModuleInit(): void {
    this.reactions = this.catalogue.reactions.map((each) =>
      this.modules.get(each, { strict: false }),
    );
  }

  /** A pass that the closing database cut off would be logged as an outage. */
  async beforeApplicationShutdown(): Promise<void> {
    this.isStopped = true;
    const isInPass = (): boolean => [...this.alarms.values()].some((alarm) => alarm.isInPass);
    for (const end = performance.now() + LAST_PASS_MS; isInPass() && performance.now() < end;)
      await sleep(10);
  }

  /** A commit wakes it by itself. This is for what changes without one. */
  wake(projectId: number, inMs = 0): void {
    const alarm = entry(this.alarms, projectId, () => new Alarm());
    const at = performance.now() + inMs;
    if (at >= alarm.ringsAt) return;
    alarm.ringsAt = at;
    if (!alarm.isInPass) this.setTimer(projectId, alarm);
  }

  /** With nothing ahead, the timer only forgets the project after its rest. */
  private setTimer(projectId: number, alarm: Alarm): void {
    const [name, now] = [`project ${projectId}`, performance.now()];
    const isSet = alarm.ringsAt - now < LONGEST_TIMER_MS;
    const ring = (): void => {
      this.timers.deleteTimeout(name);
      if (isSet && !this.isStopped) void this.run(projectId, alarm);
      else this.alarms.delete(projectId);
    };
    if (this.timers.doesExist('timeout', name)) this.timers.deleteTimeout(name);
    const at = Math.max(isSet ? alarm.ringsAt : 0, alarm.restsUntil);
    if (!this.isStopped)
      this.timers.addTimeout(name, setTimeout(ring, Math.max(1, Math.ceil(at - now))).unref());
  }

  /** If a pass fails, the project stays due. */
  private async run(projectId: number, alarm: Alarm): Promise<void> {
    [alarm.isInPass, alarm.ringsAt] = [true, Infinity];
    await this.log.background('Reacting', () => this.pass(projectId, alarm));
    alarm.isInPass = false;
    this.setTimer(projectId, alarm);
  }

  private async pass(projectId: number, alarm: Alarm): Promise<void> {
    const { due_at, now, lookedAt, steps } = await this.inTurn(() => this.look(projectId, alarm));
    const deadlines = steps.flatMap((each) => each.deadlines ?? []);
    for (const [at, { act, patienceMs = 0 }] of steps.entries()) {
      const reaction = this.reactions[at]!;
      const waitMs = entry(alarm.wantedSince, reaction, () => lookedAt) + patienceMs - lookedAt;
      if (!act || waitMs <= 0) alarm.wantedSince.delete(reaction);
      if (!act) continue;
      deadlines.push(addSeconds(now, waitMs > 0 ? Math.ceil(waitMs) / 1000 : RETRY_SECONDS));
      if (waitMs <= 0)
        await this.log.background(reaction.constructor.name, async () => {
          while (!this.isStopped && (await this.writer.submit(projectId, { run: act })));
        });
    }
    const next = earliest(deadlines);
    if (next) this.wake(projectId, millisecondsBetween(now, next) - (performance.now() - lookedAt));
    if (next !== due_at) await this.database.apart.rows(setDueTime(projectId, due_at, next));
  }

  private async look(
    projectId: number,
    alarm: Alarm,
  ): Promise<DueTime & { lookedAt: number; steps: NextSteps[] }> {
    this.rebuilds.requireEssentials();
    const due = await readDueTime(this.database, projectId);
    const lookedAt = performance.now();
    const stepsOf = async (reaction: Reaction): Promise<NextSteps> => {
      let next: NextSteps = { deadlines: [addSeconds(due.now, RETRY_SECONDS)] };
      await this.log.background(reaction.constructor.name, async () => {
        next = await reaction.look(projectId, due.now);
      });
      return next;
    };
    const steps = await Promise.all(this.reactions.map(stepsOf));
    const restMs = Math.min(4 * (performance.now() - lookedAt), LONGEST_REST_MS);
    alarm.restsUntil = performance.now() + Math.max(restMs, SHORTEST_REST_MS);
    return { ...due, lookedAt, steps };
  }
}
