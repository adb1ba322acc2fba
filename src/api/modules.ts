import { AccessModule } from '../access/access.module.js';
import { EventsModule } from '../events/events.module.js';
import { NoticesModule } from '../notices/notices.module.js';
import { PROJECT_MODULES } from '../project-modules.js';
import { StoreModule } from '../store/store.module.js';
import { UndoingModule } from '../undoing/undoing.module.js';
import { HealthModule } from './health/health.module.js';

/** Every module that declares a feature. Routes, tools, tables and the contract come from this. */
export const MODULES = [
  StoreModule,
  ...PROJECT_MODULES,
  NoticesModule,
  EventsModule,
  AccessModule,
  UndoingModule,
  HealthModule,
] as const;
