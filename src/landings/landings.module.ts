import { Module } from '@nestjs/common';
import type { Feature } from '../store/catalogue.js';
import { idsWithinTheLog } from '../store/replay/state-checks.js';
import { StoreModule } from '../store/store.module.js';
import { AbandonmentReaction } from './abandonment.reaction.js';
import { LandingLease, LandingRecord } from './landings.entities.js';
import { LANDING_EVENTS } from './landings.events.js';
import { landingsProjection } from './landings.projection.js';
import { LandingsService } from './landings.service.js';

const feature = {
  services: [LandingsService],
  events: LANDING_EVENTS,
  projections: [landingsProjection],
  reactions: [AbandonmentReaction],
  entities: [LandingLease],
  checks: [idsWithinTheLog(LandingRecord)],
} satisfies Feature;

@Module({ imports: [StoreModule], providers: [...feature.services, ...feature.reactions] })
export class LandingsModule {
  static readonly feature = feature;
}
