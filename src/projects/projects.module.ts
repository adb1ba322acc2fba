import { Module } from '@nestjs/common';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { Entrance } from './entrance.js';
import { PROJECT_EVENTS, Redacted } from './projects.events.js';
import { projectsProjection } from './projects.projection.js';
import { ProjectsService } from './projects.service.js';

const feature = {
  events: [...PROJECT_EVENTS, Redacted],
  projections: [projectsProjection],
} satisfies Feature;

const providers = [ProjectsService, Entrance];

@Module({ imports: [StoreModule], providers, exports: providers })
export class ProjectsModule {
  static readonly feature = feature;
}
