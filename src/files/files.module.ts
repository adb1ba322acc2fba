import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { CheckService } from './conflicts/check.service.js';
import { ExpiryReaction } from './expiry/expiry.reaction.js';
import { FILE_CHECKS } from './files.checks.js';
import { RefusalRecord, WaiterRecord } from './files.entities.js';
import { RESERVATION_EVENTS } from './files.events.js';
import { HandoffService } from './handoff/handoff.service.js';
import { Refusals } from './refusals/refusals.js';
import { RefusalsService } from './refusals/refusals.service.js';
import { ReleasingService } from './releasing/releasing.service.js';
import { reservationsProjection } from './reservations/reservations.projection.js';
import { ReservationsService } from './reservations/reservations.service.js';
import { ReservingService } from './reserving/reserving.service.js';
import { LineReviews } from './waiting/line-reviews.js';
import { QueueReaction } from './waiting/queue.reaction.js';
import { WaitNoticesReaction } from './waiting/wait-notices.reaction.js';
import { WaitersService } from './waiting/waiters.service.js';
import { WaitingWrites } from './waiting/waiting-writes.js';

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
  reactions: [ExpiryReaction, QueueReaction, WaitNoticesReaction],
  entities: [WaiterRecord, RefusalRecord],
  checks: FILE_CHECKS,
} satisfies Feature;

@Module({
  imports: [StoreModule, AgentsModule],
  providers: [...feature.services, ...feature.reactions, LineReviews, Refusals, WaitingWrites],
  exports: [LineReviews, Refusals, WaitingWrites],
})
export class FilesModule {
  static readonly feature = feature;
}
