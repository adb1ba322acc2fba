import { Module } from '@nestjs/common';
import { Projections } from '../store/projection.js';
import { StoreModule } from '../store/store.module.js';
import { projectsProjection } from './projects.projection.js';
import { ProjectsService } from './projects.service.js';

@Module({ imports: [StoreModule], providers: [ProjectsService], exports: [ProjectsService] })
export class ProjectsModule {
  constructor(projections: Projections) {
    projections.add(projectsProjection);
  }
}
