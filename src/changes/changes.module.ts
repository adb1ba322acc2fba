import { Global, Module } from '@nestjs/common';
import { UnmergedWork } from '../files/reserving/unmerged-work.js';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { ReportRecord, SideRecord } from './changes.entities.js';
import { ChangesService } from './changes.service.js';
import { ReportedWork } from './reported-work.js';
import { ReportingService } from './reporting.service.js';
import { WarningsReaction } from './warnings.reaction.js';

const feature = {
  services: [ChangesService, ReportingService],
  reactions: [WarningsReaction],
  entities: [ReportRecord, SideRecord],
} satisfies Feature;

@Global()
@Module({
  imports: [StoreModule],
  providers: [
    ...feature.services,
    ...feature.reactions,
    { provide: UnmergedWork, useClass: ReportedWork },
  ],
  exports: [UnmergedWork],
})
export class ChangesModule {
  static readonly feature = feature;
}
