import { Module } from '@nestjs/common';
import { ProjectsModule } from '../projects/projects.module.js';
import { Projections } from '../store/projection.js';
import { StoreModule } from '../store/store.module.js';
import { ExpiryScheduler } from './expiry.scheduler.js';
import { HandoffService } from './handoff.service.js';
import { HoldingService } from './holding.service.js';
import { holdsProjection } from './holds.projection.js';
import { LookupService } from './lookup.service.js';
import { PathReader } from './path-reader.js';
import { ReservingService } from './reserving.service.js';
import { WaitingRoom } from './waiting-room.js';

@Module({
  imports: [StoreModule, ProjectsModule],
  providers: [
    ReservingService,
    HoldingService,
    HandoffService,
    LookupService,
    PathReader,
    WaitingRoom,
    ExpiryScheduler,
  ],
})
export class FilesModule {
  constructor(projections: Projections) {
    projections.add(holdsProjection);
  }
}
