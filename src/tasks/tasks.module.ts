import { Module } from '@nestjs/common';
import { FilesModule } from '../files/files.module.js';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { ClaimingService } from './claiming/claiming.service.js';
import { FinishingService } from './finishing/finishing.service.js';
import { OffersScheduler } from './offering/offers.scheduler.js';
import { TASK_CHECKS } from './tasks.checks.js';
import { TaskOffer } from './tasks.entities.js';
import { TASK_EVENTS } from './tasks.events.js';
import { tasksProjection } from './tasks.projection.js';
import { TasksService } from './tasks.service.js';

const feature = {
  services: [TasksService, ClaimingService, FinishingService],
  events: TASK_EVENTS,
  projections: [tasksProjection],
  entities: [TaskOffer],
  checks: TASK_CHECKS,
} satisfies Feature;

@Module({ imports: [StoreModule, FilesModule], providers: [...feature.services, OffersScheduler] })
export class TasksModule {
  static readonly feature = feature;
}
