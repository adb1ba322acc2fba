import { Module } from '@nestjs/common';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { ReportRecord, SideRecord } from './changes.entities.js';
import { ChangesService } from './changes.service.js';
import { ReportingService } from './reporting.service.js';
import { WarningsScheduler } from './warnings.scheduler.js';

const feature = {
  services: [ChangesService, ReportingService],
  entities: [ReportRecord, SideRecord],
} satisfies Feature;

@Module({ imports: [StoreModule], providers: [...feature.services, WarningsScheduler] })
export class ChangesModule {
  static readonly feature = feature;
}
