import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { entry } from '../common/collections.js';
import type { Logged } from '../core/events.js';
import { Log } from '../core/log.js';
import { Metrics } from '../core/metrics.js';
import { Catalogue } from './catalogue.js';
import { Database } from './database.js';
import { EventLog } from './event-log.js';
import { Notifications } from './notifications.js';
import { readHeads, readLastSeq } from './project-head.js';
import { ANY_EVENT, type Interest, Subscription } from './subscription.js';

/** With no change for this long, and no call waiting, an instance is at rest. */
const RESTS_AFTER_MS = 10_000;

export interface Commit {
  projectId: number;
  /** Those since the transaction's last flush. */
  events: Logged[];
  /** Whether it may concern a reaction. */
  wakesReactor: boolean;
}

/** This instance's view of one project that has waiting calls. */
class Watch {
  readonly byTopic = new Map<string, Set<Subscription>>();
  /** The last event whose subscribers were woken; unknown at first. */
  seq?: number;
  catchingUp = false;
  behind = false;

  wakeFor(event: Logged, topics: string[]): void {
    for (const topic of topics) {
      for (const subscription of this.byTopic.get(topic) ?? [])
        if (subscription.interest.concerns?.(event) ?? true) subscription.wakeFor(event);
    }
  }

  /** What its subscribers have read may be older than this, so they all read again. */
  restartAt(seq: number): void {
    this.seq = seq;
    this.wakeAll();
  }

  wakeAll(): void {
    for (const each of this.subscribers) each.wake();
  }

  get subscribers(): Subscription[] {
    return [...this.byTopic.values()].flatMap((ofTopic) => [...ofTopic]);
  }
}

/**
 * Wakes waiting calls. It follows each watched project's log once for all of them, so a waiter
 * holds no connection, and runs a query only after a commit that concerns it.
 */
@Injectable()
export class ChangeFeed {
  private readonly watches = new Map<number, Watch>();
  private readonly subscriptions = new Set<Subscription>();
  private changedAt = performance.now();
  /** The reactor's alarm. */
  onDue: (projectId: number, inMs: number) => void = () => {};
  /** Set when the instance is stopping: waiting calls must answer now. */
  closing = false;

  constructor(
    private readonly database: Database,
    private readonly catalogue: Catalogue,
    private readonly eventLog: EventLog,
    private readonly notifications: Notifications,
    private readonly log: Log,
    metrics: Metrics,
  ) {
    notifications.onChange = (projectId) => {
      this.changedAt = performance.now();
      void this.catchUp(projectId);
    };
    metrics.observe(
      'waiters',
      'Waiting calls and open event streams.',
      () => this.subscriptions.size,
    );
  }

  get isResting(): boolean {
    return this.watches.size === 0 && performance.now() > this.changedAt + RESTS_AFTER_MS;
  }

  /** Subscribe, then read, then sleep: in that order no commit can be missed. */
  subscribe(
    { project, signal }: { project: { id: number }; signal: AbortSignal },
    interest: Interest,
  ): Subscription {
    const watch = entry(this.watches, project.id, () => new Watch());
    const subscription = new Subscription(interest, signal, () => {
      this.subscriptions.delete(subscription);
      for (const topic of interest.topics) {
        const subscribers = watch.byTopic.get(topic);
        subscribers?.delete(subscription);
        if (subscribers?.size === 0) watch.byTopic.delete(topic);
      }
    });
    this.subscriptions.add(subscription);
    for (const topic of interest.topics)
      entry(watch.byTopic, topic, () => new Set()).add(subscription);
    if (watch.seq === undefined && !watch.catchingUp) void this.catchUp(project.id);
    return subscription;
  }

  /** Called when this instance has committed. It never throws. */
  committed({ projectId, events, wakesReactor }: Commit): void {
    this.changedAt = performance.now();
    if (wakesReactor) this.onDue(projectId, 0);
    if (events.length === 0) return;
    this.notifications.announce(projectId);
    const watch = this.watches.get(projectId);
    if (watch?.seq === events[0]!.seq - 1) this.deliver(watch, events);
    else void this.catchUp(projectId);
  }

  /** The safety net under notifications. */
  @Interval(1000)
  async poll(): Promise<void> {
    for (const [projectId, watch] of this.watches) {
      if (watch.byTopic.size === 0) this.watches.delete(projectId);
    }
    void this.notifications.listen({ isResting: this.isResting });
    if (this.watches.size === 0) return;
    await this.log.background('Polling for changes', async () => {
      const before = new Map([...this.watches].map(([id, { seq }]) => [id, seq]));
      const heads = await readHeads(this.database, [...before.keys()]);
      const found = new Set(heads.map(({ id }) => id));
      for (const id of before.keys()) {
        if (found.has(id)) continue;
        for (const each of this.watches.get(id)?.subscribers ?? []) each.noteDeletion();
      }
      for (const { id, last_seq } of heads) {
        const watch = this.watches.get(id);
        if (last_seq > (watch?.seq ?? -1)) void this.catchUp(id);
        // The log has gone back, as after a failover to a replica that lagged.
        else if (last_seq < (before.get(id) ?? 0)) watch?.restartAt(last_seq);
      }
    });
  }

  close(): void {
    this.closing = true;
    for (const subscription of this.subscriptions) subscription.wake();
  }

  private deliver(watch: Watch, events: Logged[]): void {
    for (const event of events) {
      if (event.seq <= watch.seq!) continue;
      watch.seq = event.seq;
      try {
        watch.wakeFor(event, [ANY_EVENT, ...this.catalogue.events.topicsOf(event)]);
      } catch (error) {
        this.log.failure('Choosing whom to wake failed', error);
        watch.wakeAll();
      }
    }
  }

  private async catchUp(projectId: number): Promise<void> {
    const watch = this.watches.get(projectId);
    if (!watch) return;
    watch.behind = true;
    if (watch.catchingUp) return;
    watch.catchingUp = true;
    await this.log.background('Following the log', async () => {
      while (watch.behind) {
        watch.behind = false;
        if (watch.seq === undefined) {
          watch.restartAt(await readLastSeq(this.database, projectId));
          continue;
        }
        for await (const events of this.eventLog.pages(this.database, projectId, {
          after: watch.seq,
        }))
          this.deliver(watch, events);
      }
    });
    watch.catchingUp = false;
  }
}
