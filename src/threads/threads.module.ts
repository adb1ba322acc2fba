import { Module } from '@nestjs/common';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { threadsProjection } from './threads.projection.js';
import { ThreadsService } from './threads.service.js';
import { UnansweredService } from './unanswered.service.js';

const feature = {
  services: [ThreadsService, UnansweredService],
  projections: [threadsProjection],
} satisfies Feature;

@Module({ imports: [StoreModule], providers: feature.services })
export class ThreadsModule {
  static readonly feature = feature;
}
