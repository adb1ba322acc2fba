import { Module } from '@nestjs/common';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { ActivityRecord, PresenceRecord } from './agents.entities.js';
import { AGENT_EVENTS } from './agents.events.js';
import { agentsProjection } from './agents.projection.js';
import { Hearing } from './hearing.js';
import { Presence } from './presence.js';

const feature = {
  events: AGENT_EVENTS,
  projections: [agentsProjection],
  entities: [PresenceRecord, ActivityRecord],
} satisfies Feature;

@Module({ imports: [StoreModule], providers: [Presence, Hearing], exports: [Presence, Hearing] })
export class AgentsModule {
  static readonly feature = feature;
}
