import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { ProjectsModule } from '../projects/projects.module.js';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { ActivityService } from './activity.service.js';
import { DirectoryService } from './directory.service.js';
import { RetiringService } from './retiring.service.js';
import { SessionsService } from './sessions.service.js';
import { SilenceReaction } from './silence.reaction.js';

const feature = {
  services: [SessionsService, ActivityService, DirectoryService, RetiringService],
  reactions: [SilenceReaction],
} satisfies Feature;

@Module({
  imports: [StoreModule, ProjectsModule, AgentsModule],
  providers: [...feature.services, ...feature.reactions],
})
export class SessionsModule {
  static readonly feature = feature;
}
