import { Module } from '@nestjs/common';
import { ProjectsModule } from '../projects/projects.module.js';
import { Projections } from '../store/projection.js';
import { StoreModule } from '../store/store.module.js';
import { ExpiryScheduler } from './expiry/expiry.scheduler.js';
import { HandoffService } from './handoff/handoff.service.js';
import { ReleasingService } from './releasing/releasing.service.js';
import { reservationsProjection } from './reservations/reservations.projection.js';
import { ReservationsService } from './reservations/reservations.service.js';
import { PathReader } from './patterns/path-reader.js';
import { ReservingService } from './reserving/reserving.service.js';
import { WaiterLeases } from './waiting/waiter-leases.js';

@Module({
  imports: [StoreModule, ProjectsModule],
  providers: [
    ReservingService,
    ReleasingService,
    HandoffService,
    ReservationsService,
    PathReader,
    WaiterLeases,
    ExpiryScheduler,
  ],
})
export class FilesModule {
  constructor(projections: Projections) {
    projections.add(reservationsProjection);
  }
}
