import { Module } from '@nestjs/common';
import type { Feature } from '../../store/catalogue.js';
import { StoreModule } from '../../store/store.module.js';
import { HealthService } from './health.service.js';

const feature = {
  services: [HealthService],
} satisfies Feature;

@Module({ imports: [StoreModule], providers: feature.services })
export class HealthModule {
  static readonly feature = feature;
}
