import { Module } from '@nestjs/common';
import { Log } from '../core/log.js';
import { Settings } from '../core/settings.js';
import { Memory } from './assumptions.js';
import { Catalogue, type Feature } from './catalogue.js';
import { ChangeFeed } from './change-feed.js';
import { DatabaseCheck } from './database-check.js';
import { DatabaseStatus } from './database-status.js';
import { Database } from './database.js';
import { UpkeepScheduler } from './embedded/upkeep.scheduler.js';
import { EventLog } from './event-log.js';
import { Notifications } from './notifications.js';
import { openDatabase } from './open-database.js';
import { Progress } from './progress.js';
import { Reactor } from './reactor.js';
import { RebuildScheduler } from './replay/rebuild.scheduler.js';
import { Rebuilds } from './replay/rebuilds.js';
import { Replayer } from './replay/replayer.js';
import { EventRecord, ProjectHead, Rebuild, Revision, StoredAnswer } from './store.entities.js';
import { StoredAnswersScheduler } from './stored-answers.scheduler.js';
import { Waits } from './waits.js';
import { Writer } from './writer.js';

const shared = [
  ChangeFeed,
  DatabaseCheck,
  DatabaseStatus,
  EventLog,
  Memory,
  Progress,
  Reactor,
  Rebuilds,
  Replayer,
  Waits,
  Writer,
];

@Module({
  providers: [
    {
      provide: Database,
      useFactory: openDatabase,
      inject: [Settings, Catalogue, DatabaseStatus, Log],
    },
    ...shared,
    Notifications,
    RebuildScheduler,
    StoredAnswersScheduler,
    UpkeepScheduler,
  ],
  exports: [Database, ...shared],
})
export class StoreModule {
  static readonly feature = {
    entities: [ProjectHead, EventRecord, StoredAnswer, Revision, Rebuild],
  } satisfies Feature;
}
