import { Module } from '@nestjs/common';
import { Projections } from '../store/projection.js';
import { StoreModule } from '../store/store.module.js';
import { threadsProjection } from './threads.projection.js';
import { ThreadsService } from './threads.service.js';

@Module({ imports: [StoreModule], providers: [ThreadsService] })
export class ThreadsModule {
  constructor(projections: Projections) {
    projections.add(threadsProjection);
  }
}
