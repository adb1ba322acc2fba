import { Module } from '@nestjs/common';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { AccessService } from './access.service.js';
import { Authenticator } from './authenticator.js';
import { ConnectionOwners } from './connection-owners.js';
import { RateLimiter } from './rate-limiter.js';
import { Token } from './tokens.entities.js';
import { TokensService } from './tokens.service.js';

const feature = {
  services: [TokensService, AccessService],
  entities: [Token],
} satisfies Feature;

@Module({
  imports: [StoreModule],
  providers: [...feature.services, Authenticator, ConnectionOwners, RateLimiter],
  exports: [Authenticator, ConnectionOwners, RateLimiter],
})
export class AccessModule {
  static readonly feature = feature;
}
