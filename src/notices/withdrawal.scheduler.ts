import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { Log } from '../core/log.js';
import { reservationsProjection } from '../files/reservations/reservations.projection.js';
import type { ReceiptEvent } from '../mail/mail.events.js';
import { mailProjection } from '../mail/mail.projection.js';
import { ChangeFeed } from '../store/change-feed.js';
import { Chore } from '../store/chore.js';
import { Database } from '../store/database.js';
import type { Transaction } from '../store/transaction.js';
import { Writer } from '../store/writer.js';
import { tasksProjection } from '../tasks/tasks.projection.js';
import {
  forgetToldWaits,
  listFollowed,
  stopFollowing,
  type FollowedNotice,
} from './premises.queries.js';

const isFalse = ({ is_over, is_true }: FollowedNotice): boolean => !is_over && !is_true;

/** Looks again under the project's lock, as a message is marked read only once. */
async function withdraw(tx: Transaction): Promise<void> {
  const db = tx.reading(mailProjection, reservationsProjection, tasksProjection);
  const notices = (await listFollowed(db, tx.projectId)).filter(isFalse);
  tx.record(
    notices.map(({ message_id, agent_name }): ReceiptEvent => ({
      type: 'message.read',
      agent_name: null,
      data: { message_id, agent_name, withdrawn: true },
    })),
  );
  tx.effect(forgetToldWaits(tx.projectId, notices), stopFollowing(tx.projectId, notices));
}

/** Takes a notice out of the open mail when it has stopped being true. The instance that wrote last looks. */
@Injectable()
export class WithdrawalScheduler {
  private readonly chore: Chore;
  private readonly changed = new Set<number>();

  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
    feed: ChangeFeed,
    log: Log,
  ) {
    this.chore = new Chore('Withdrawing notices', log);
    feed.onCommit.push((projectId) => this.changed.add(projectId));
  }

  @Interval(500)
  sweep(): void {
    for (const projectId of [...this.changed].filter((id) => !this.chore.isBusy(id))) {
      this.changed.delete(projectId);
      void this.chore.run(projectId, () => this.review(projectId));
    }
  }

  private async review(projectId: number): Promise<void> {
    const followed = await listFollowed(this.database, projectId);
    const over = followed.filter(({ is_over }) => is_over);
    if (followed.some(({ is_of_wait }) => is_of_wait)) this.changed.add(projectId);
    if (over.length > 0) await this.database.rows(stopFollowing(projectId, over));
    if (followed.some(isFalse)) await this.writer.submit(projectId, { run: withdraw });
  }
}
