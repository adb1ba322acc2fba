import { Module } from '@nestjs/common';
import { StoreModule } from '../store/store.module.js';
import { Authenticator } from './authenticator.js';
import { RateLimiter } from './rate-limiter.js';
import { TokensService } from './tokens.service.js';

@Module({
  imports: [StoreModule],
  providers: [Authenticator, RateLimiter, TokensService],
  exports: [Authenticator, RateLimiter],
})
export class AccessModule {}
