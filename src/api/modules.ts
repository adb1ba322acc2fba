import { AccessModule } from '../access/access.module.js';
import { EventsModule } from '../events/events.module.js';
import { PROJECT_MODULES } from '../project-modules.js';
import { StoreModule } from '../store/store.module.js';
import { UndoingModule } from '../undoing/undoing.module.js';
import { HealthModule } from './health/health.module.js';

/** Every module that declares a feature. Routes, tools, tables and the contract come from this. */
export const MODULES = [
  StoreModule,
  ...PROJECT_MODULES,
  EventsModule,
  AccessModule,
  UndoingModule,
  HealthModule,
] as const;
