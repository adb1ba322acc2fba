import { Module } from '@nestjs/common';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { BackupService } from './backup.service.js';
import { EventsService } from './events.service.js';
import { ReplayService } from './replay.service.js';

const feature = {
  services: [EventsService, ReplayService, BackupService],
} satisfies Feature;

@Module({ imports: [StoreModule], providers: feature.services })
export class EventsModule {
  static readonly feature = feature;
}
