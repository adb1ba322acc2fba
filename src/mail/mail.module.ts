import { Module } from '@nestjs/common';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { MAIL_CHECKS } from './mail.checks.js';
import { PremiseRecord } from './mail.entities.js';
import { MAIL_EVENTS, PIN_EVENTS } from './mail.events.js';
import { mailProjection } from './mail.projection.js';
import { pinsProjection } from './pins/pins.projection.js';
import { PinsService } from './pins/pins.service.js';
import { ReadingService } from './reading.service.js';
import { ReceiptsService } from './receipts.service.js';
import { searchProjection } from './search/search.projection.js';
import { SearchService } from './search/search.service.js';
import { SendingService } from './sending.service.js';

const feature = {
  services: [SendingService, ReceiptsService, PinsService, ReadingService, SearchService],
  events: [...MAIL_EVENTS, ...PIN_EVENTS],
  projections: [mailProjection, pinsProjection, searchProjection],
  entities: [PremiseRecord],
  checks: MAIL_CHECKS,
} satisfies Feature;

@Module({ imports: [StoreModule], providers: feature.services })
export class MailModule {
  static readonly feature = feature;
}
