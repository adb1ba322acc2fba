import { Module } from '@nestjs/common';
import type { Feature } from '../store/catalogue.js';
import { StoreModule } from '../store/store.module.js';
import { WithdrawalReaction } from './withdrawal.reaction.js';

const feature = { reactions: [WithdrawalReaction] } satisfies Feature;

@Module({ imports: [StoreModule], providers: feature.reactions })
export class NoticesModule {
  static readonly feature = feature;
}
