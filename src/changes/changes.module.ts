import { Module } from '@nestjs/common';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { ReportRecord } from './changes.entities.js';
import { ChangesService } from './changes.service.js';
import { ReportingService } from './reporting.service.js';

const feature = {
  services: [ChangesService, ReportingService],
  entities: [ReportRecord],
} satisfies Feature;

@Module({ imports: [StoreModule], providers: feature.services })
export class ChangesModule {
  static readonly feature = feature;
}
