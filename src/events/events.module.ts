import { Module } from '@nestjs/common';
import { StoreModule } from '../store/store.module.js';
import { BackupService } from './backup.service.js';
import { EventsService } from './events.service.js';
import { ReplayService } from './replay.service.js';

@Module({ imports: [StoreModule], providers: [EventsService, ReplayService, BackupService] })
export class EventsModule {}
