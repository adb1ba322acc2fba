import { Module, type DynamicModule } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { ScheduleModule } from '@nestjs/schedule';
import { AccessModule } from '../access/access.module.js';
import { AgentsModule } from '../agents/agents.module.js';
import { CoreModule } from '../core/core.module.js';
import type { Settings } from '../core/settings.js';
import { EventsModule } from '../events/events.module.js';
import { FilesModule } from '../files/files.module.js';
import { MailModule } from '../mail/mail.module.js';
import { ProjectsModule } from '../projects/projects.module.js';
import { SessionsModule } from '../sessions/sessions.module.js';
import { StoreModule } from '../store/store.module.js';
import { ThreadsModule } from '../threads/threads.module.js';
import { Dispatcher } from './dispatcher.js';
import { HealthService } from './health.service.js';
import { HttpAccess } from './http/http-access.js';
import { OperationRoutes } from './http/operation-routes.js';
import { ProblemFilter } from './http/problem.filter.js';
import { RequestBodies } from './http/request-bodies.js';
import { McpController } from './mcp.controller.js';
import { ServiceController } from './service.controller.js';

@Module({
  imports: [
    ScheduleModule.forRoot(),
    StoreModule,
    ProjectsModule,
    AgentsModule,
    MailModule,
    ThreadsModule,
    FilesModule,
    SessionsModule,
    EventsModule,
    AccessModule,
  ],
  controllers: [McpController, ServiceController],
  providers: [
    Dispatcher,
    HttpAccess,
    OperationRoutes,
    RequestBodies,
    HealthService,
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
export class AppModule {
  static with(settings: Settings): DynamicModule {
    return { module: AppModule, imports: [CoreModule.with(settings)] };
  }
}
