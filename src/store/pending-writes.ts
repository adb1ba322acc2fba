import type { EventTypes, Logged } from '../core/events.js';
import { appendEvents } from './event-log.js';
import { handles, project, type Projection } from './projection.js';
import type { Statement } from './sql.js';
import { REAL_TABLES } from './tables.js';

const SAVEPOINT: Statement = { text: 'SAVEPOINT command' };
const ROLLBACK: Statement = { text: 'ROLLBACK TO SAVEPOINT command' };
const RELEASE: Statement = { text: 'RELEASE SAVEPOINT command' };

interface Unsent {
  /** Those that are not in the log yet. */
  events: Logged[];
  effects: Statement[];
  /** How many of `events` each projection has applied. */
  applied: Map<Projection, number>;
}

/**
 * What a batch has recorded and not yet sent. Writes wait for the commit unless a read needs them.
 * Only a command whose own writes go early gets a savepoint, so most refusals have nothing to undo.
 */
export class PendingWrites {
  private unsent: Unsent = { events: [], effects: [], applied: new Map() };
  /** Where the present command's events and effects begin. */
  private ownFrom = { events: 0, effects: 0 };
  /** What was unsent of earlier commands when the present one's savepoint was set. */
  private atSavepoint?: Unsent;
  /** Statements about savepoints, which go ahead of whatever is sent next. */
  private readonly ahead: Statement[] = [];

  constructor(
    private readonly projectId: number,
    private readonly projections: Projection[],
    private readonly eventTypes: EventTypes,
  ) {}

  get events(): Logged[] {
    return this.unsent.events;
  }

  addEvent(event: Logged): void {
    this.unsent.events.push(event);
  }

  addEffects(statements: Statement[]): void {
    this.unsent.effects.push(...statements);
  }

  /** The statements that bring operational state and these projections up to date. */
  takeFor(projections: Projection[]): Statement[] {
    const { events, effects, applied } = this.unsent;
    const own = events.slice(this.ownFrom.events);
    const sendsOwn =
      effects.length > this.ownFrom.effects ||
      projections.some((projection) => own.some((event) => handles(projection, event)));
    if (sendsOwn) this.setSavepoint();

    const statements = [...this.ahead.splice(0), ...effects.splice(0)];
    this.ownFrom.effects = 0;
    for (const projection of projections) {
      const fresh = events.slice(applied.get(projection));
      statements.push(...project(projection, REAL_TABLES, this.projectId, fresh));
      applied.set(projection, events.length);
    }
    return statements;
  }

  /** The statements that write it all, the log included. */
  takeAll(): Statement[] {
    const { events } = this.unsent;
    if (events.length > this.ownFrom.events) this.setSavepoint();
    const statements = this.takeFor(this.projections);
    const stored = events.map((event) => this.eventTypes.stamp(event));
    if (stored.length > 0) statements.push(appendEvents(this.projectId, stored));
    this.unsent = { events: [], effects: [], applied: new Map() };
    this.ownFrom.events = 0;
    return statements;
  }

  keepCommand(): void {
    if (this.atSavepoint) this.ahead.push(RELEASE);
    this.atSavepoint = undefined;
    this.ownFrom = { events: this.unsent.events.length, effects: this.unsent.effects.length };
  }

  undoCommand(): void {
    if (this.atSavepoint) this.ahead.push(ROLLBACK);
    this.unsent = this.atSavepoint ?? this.ofEarlierCommands();
    this.keepCommand();
  }

  private setSavepoint(): void {
    if (this.atSavepoint) return;
    this.atSavepoint = this.ofEarlierCommands();
    this.ahead.push(SAVEPOINT);
  }

  private ofEarlierCommands(): Unsent {
    const { events, effects, applied } = this.unsent;
    const count = this.ownFrom.events;
    return {
      events: events.slice(0, count),
      effects: effects.slice(0, this.ownFrom.effects),
      applied: new Map([...applied].map(([each, taken]) => [each, Math.min(taken, count)])),
    };
  }
}
