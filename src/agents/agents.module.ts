import { Module } from '@nestjs/common';
import { Projections } from '../store/projection.js';
import { StoreModule } from '../store/store.module.js';
import { agentsProjection } from './agents.projection.js';
import { Presence } from './presence.js';

@Module({ imports: [StoreModule], providers: [Presence], exports: [Presence] })
export class AgentsModule {
  constructor(projections: Projections) {
    projections.add(agentsProjection);
  }
}
