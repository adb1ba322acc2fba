import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { ProjectsModule } from '../projects/projects.module.js';
import { StoreModule } from '../store/store.module.js';
import { DirectoryService } from './directory.service.js';
import { IdleTimeoutScheduler } from './idle-timeout.scheduler.js';
import { SessionsService } from './sessions.service.js';

@Module({
  imports: [StoreModule, ProjectsModule, AgentsModule],
  providers: [SessionsService, DirectoryService, IdleTimeoutScheduler],
})
export class SessionsModule {}
