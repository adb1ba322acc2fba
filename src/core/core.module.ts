import { Module, type DynamicModule } from '@nestjs/common';
import { Log } from './log.js';
import { Metrics } from './metrics.js';
import { Settings } from './settings.js';

@Module({})
export class CoreModule {
  static with(settings: Settings): DynamicModule {
    return {
      module: CoreModule,
      global: true,
      providers: [{ provide: Settings, useValue: settings }, Log, Metrics],
      exports: [Settings, Log, Metrics],
    };
  }
}
