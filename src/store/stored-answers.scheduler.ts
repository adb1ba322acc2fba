import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { Log } from '../core/log.js';
import { Database } from './database.js';
import { pruneStoredAnswers } from './stored-answers.js';

@Injectable()
export class StoredAnswersScheduler {
  constructor(
    private readonly database: Database,
    private readonly log: Log,
  ) {}

  @Interval(600_000)
  prune(): Promise<void> {
    return this.log.background('Pruning idempotency keys', () =>
      pruneStoredAnswers(this.database.apart),
    );
  }
}
