import { Module } from '@nestjs/common';
import { Projections } from '../store/projection.js';
import { StoreModule } from '../store/store.module.js';
import { mailProjection } from './mail.projection.js';
import { ReadingService } from './reading.service.js';
import { ReceiptsService } from './receipts.service.js';
import { searchProjection } from './search/search.projection.js';
import { SearchService } from './search/search.service.js';
import { SendingService } from './sending.service.js';

@Module({
  imports: [StoreModule],
  providers: [SendingService, ReceiptsService, ReadingService, SearchService],
})
export class MailModule {
  constructor(projections: Projections) {
    projections.add(mailProjection, searchProjection);
  }
}
