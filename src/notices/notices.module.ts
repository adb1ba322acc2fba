import { Module } from '@nestjs/common';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { WithdrawalScheduler } from './withdrawal.scheduler.js';

@Module({ imports: [StoreModule], providers: [WithdrawalScheduler] })
export class NoticesModule {
  static readonly feature = {} satisfies Feature;
}
