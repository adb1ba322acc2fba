import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { Deletion } from './deletion/deletion.entities.js';
import { DeletionService } from './deletion/deletion.service.js';
import { PurgeScheduler } from './deletion/purge.scheduler.js';
import { RedactionService } from './redaction/redaction.service.js';
import { RenamingService } from './renaming/renaming.service.js';

const feature = {
  services: [RedactionService, DeletionService, RenamingService],
  entities: [Deletion],
} satisfies Feature;

@Module({ imports: [StoreModule, AccessModule], providers: [...feature.services, PurgeScheduler] })
export class UndoingModule {
  static readonly feature = feature;
}
