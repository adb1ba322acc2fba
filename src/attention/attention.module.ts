import { Module } from '@nestjs/common';
import { FilesModule } from '../files/files.module.js';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { AttentionService } from './attention.service.js';

const feature = { services: [AttentionService] } satisfies Feature;

@Module({ imports: [StoreModule, FilesModule], providers: feature.services })
export class AttentionModule {
  static readonly feature = feature;
}
