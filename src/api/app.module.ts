import { Module, type DynamicModule } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { ScheduleModule } from '@nestjs/schedule';
import { CoreModule } from '../core/core.module.js';
import type { Settings } from '../core/settings.js';
import { Catalogue } from '../store/catalogue.js';
import { CatalogueModule } from '../store/catalogue.module.js';
import { Dispatcher } from './dispatcher.js';
import { HttpAccess } from './http/http-access.js';
import { OperationRoutes } from './http/operation-routes.js';
import { ProblemFilter } from './http/problem.filter.js';
import { RequestBodies } from './http/request-bodies.js';
import { McpController } from './mcp.controller.js';
import { MODULES } from './modules.js';
import { ServiceController } from './service.controller.js';

@Module({
  controllers: [McpController, ServiceController],
  providers: [
    Dispatcher,
    HttpAccess,
    OperationRoutes,
    RequestBodies,
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
export class AppModule {
  static with(settings: Settings): DynamicModule {
    const everywhere = [CoreModule.with(settings), CatalogueModule.with(new Catalogue(MODULES))];
    return { module: AppModule, imports: [ScheduleModule.forRoot(), ...everywhere, ...MODULES] };
  }
}
