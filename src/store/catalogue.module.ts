import { Module, type DynamicModule } from '@nestjs/common';
import { Catalogue } from './catalogue.js';

@Module({})
export class CatalogueModule {
  static with(catalogue: Catalogue): DynamicModule {
    const providers = [{ provide: Catalogue, useValue: catalogue }];
    return { module: CatalogueModule, global: true, providers, exports: [Catalogue] };
  }
}
