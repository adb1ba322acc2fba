import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { CheckService } from './conflicts/check.service.js';
import { ExpiryScheduler } from './expiry/expiry.scheduler.js';
import { KeepingScheduler } from './expiry/keeping.scheduler.js';
import { FILE_CHECKS } from './files.checks.js';
import { RefusalRecord, WaiterRecord, WaitNoticeRecord } from './files.entities.js';
import { RESERVATION_EVENTS } from './files.events.js';
import { HandoffService } from './handoff/handoff.service.js';
import { Refusals } from './refusals/refusals.js';
import { RefusalsService } from './refusals/refusals.service.js';
import { ReleasingService } from './releasing/releasing.service.js';
import { reservationsProjection } from './reservations/reservations.projection.js';
import { ReservationsService } from './reservations/reservations.service.js';
import { ReservingService } from './reserving/reserving.service.js';
import { LineReviews } from './waiting/line-reviews.js';
import { QueueScheduler } from './waiting/queue.scheduler.js';
import { WaitNoticesScheduler } from './waiting/wait-notices.scheduler.js';
import { WaiterLeases } from './waiting/waiter-leases.js';
import { WaitersService } from './waiting/waiters.service.js';

const feature = {
  services: [
    ReservingService,
    ReleasingService,
    HandoffService,
    ReservationsService,
    CheckService,
    WaitersService,
    RefusalsService,
  ],
  events: RESERVATION_EVENTS,
  projections: [reservationsProjection],
  entities: [WaiterRecord, WaitNoticeRecord, RefusalRecord],
  checks: FILE_CHECKS,
} satisfies Feature;

@Module({
  imports: [StoreModule, AgentsModule],
  providers: [
    ...feature.services,
    LineReviews,
    Refusals,
    WaiterLeases,
    QueueScheduler,
    ExpiryScheduler,
    KeepingScheduler,
    WaitNoticesScheduler,
  ],
  exports: [Refusals],
})
export class FilesModule {
  static readonly feature = feature;
}
