import { Module } from '@nestjs/common';
import { Log } from '../core/log.js';
import { Settings } from '../core/settings.js';
import { ChangeFeed } from './change-feed.js';
import { DatabaseCheck } from './database-check.js';
import { DatabaseStatus } from './database-status.js';
import { Database } from './database.js';
import { UpkeepScheduler } from './embedded/upkeep.scheduler.js';
import { Notifications } from './notifications.js';
import { openDatabase } from './open-database.js';
import { Projections } from './projection.js';
import { Replayer } from './replayer.js';
import { StoredAnswersScheduler } from './stored-answers.scheduler.js';
import { Writer } from './writer.js';

@Module({
  providers: [
    { provide: Database, useFactory: openDatabase, inject: [Settings, DatabaseStatus, Log] },
    DatabaseCheck,
    DatabaseStatus,
    ChangeFeed,
    Notifications,
    Projections,
    Replayer,
    StoredAnswersScheduler,
    UpkeepScheduler,
    Writer,
  ],
  exports: [ChangeFeed, Database, DatabaseCheck, DatabaseStatus, Projections, Replayer, Writer],
})
export class StoreModule {}
