import { EventTypes, type EventType } from '../core/events.js';
import { operationsOf, type OperationDefinition, type ServiceClass } from '../core/operation.js';
import type { Projection } from './projection.js';
import type { ReactionClass } from './reaction.js';
import type { StateCheck } from './replay/state-checks.js';
import { columnsOf, type EntityClass } from './tables.js';

/** What a module adds to the service. It declares this once, as its static member `feature`. */
export interface Feature {
  /** Its providers that have operations. */
  services?: ServiceClass[];
  events?: EventType[];
  projections?: Projection[];
  /** Its providers that act without being called. */
  reactions?: ReactionClass[];
  /** Its tables that no projection writes. */
  entities?: EntityClass[];
  /** What import and verify ask of the state that a log ends in. */
  checks?: StateCheck[];
}

/** All that the modules declare. */
export class Catalogue {
  readonly operations: OperationDefinition[];
  readonly events: EventTypes;
  readonly projections: Projection[];
  readonly reactions: ReactionClass[];
  readonly entities: EntityClass[];
  /** Those of them with rows of a project: first the log and operational state, then read models. */
  readonly projectTables: EntityClass<{ project_id: number }>[];
  readonly checks: StateCheck[];
  /** The revision of each projection and the version of each event type, by name. */
  readonly revisions: Map<string, number>;

  constructor(modules: readonly { feature: Feature }[]) {
    const features = modules.map(({ feature }) => feature);
    this.operations = features.flatMap(({ services = [] }) => services.flatMap(operationsOf));
    this.events = new EventTypes(features.flatMap(({ events = [] }) => events));
    this.projections = features.flatMap(({ projections = [] }) => projections);
    this.reactions = features.flatMap(({ reactions = [] }) => reactions);
    this.entities = [
      ...features.flatMap(({ entities = [] }) => entities),
      ...this.projections.flatMap(({ tables }) => tables),
    ];
    this.projectTables = this.entities.filter(
      (entity): entity is EntityClass<{ project_id: number }> =>
        columnsOf(entity).includes('project_id'),
    );
    this.checks = features.flatMap(({ checks = [] }) => checks);
    this.revisions = new Map([
      ...this.projections.map(({ name, revision }) => [name, revision] as const),
      ...this.events.all.map(({ type, version }) => [type, version] as const),
    ]);
  }
}
