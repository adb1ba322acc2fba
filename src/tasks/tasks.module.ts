import { Module } from '@nestjs/common';
import { FilesModule } from '../files/files.module.js';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { ClaimingService } from './claiming/claiming.service.js';
import { FinishingService } from './finishing/finishing.service.js';
import { OffersReaction } from './offering/offers.reaction.js';
import { LandedService } from './outcomes/landed.service.js';
import { PlanningService } from './planning/planning.service.js';
import { TASK_CHECKS } from './tasks.checks.js';
import { TaskOffer } from './tasks.entities.js';
import { TASK_EVENTS } from './tasks.events.js';
import { tasksProjection } from './tasks.projection.js';
import { TasksService } from './tasks.service.js';

const feature = {
  services: [PlanningService, ClaimingService, FinishingService, TasksService, LandedService],
  events: TASK_EVENTS,
  projections: [tasksProjection],
  reactions: [OffersReaction],
  entities: [TaskOffer],
  checks: TASK_CHECKS,
} satisfies Feature;

@Module({
  imports: [StoreModule, FilesModule],
  providers: [...feature.services, ...feature.reactions],
})
export class TasksModule {
  static readonly feature = feature;
}
