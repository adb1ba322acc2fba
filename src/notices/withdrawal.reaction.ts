import { Injectable } from '@nestjs/common';
import { reservationsProjection } from '../files/reservations/reservations.projection.js';
import type { ReceiptEvent } from '../mail/mail.events.js';
import { mailProjection } from '../mail/mail.projection.js';
import { Database } from '../store/database.js';
import type { NextSteps, Reaction } from '../store/reaction.js';
import type { Transaction } from '../store/transaction.js';
import { tasksProjection } from '../tasks/tasks.projection.js';
import { listFollowed, stopFollowing, type FollowedNotice } from './premises.queries.js';

/** A waiter that calls again at once has not stopped waiting. */
const REPEATED_WITHIN_MS = 500;

const isFalse = ({ is_over, is_unread, is_true }: FollowedNotice): boolean =>
  !is_over && is_unread && !is_true;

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
  tx.effect(stopFollowing(tx.projectId, notices));
}

/** Takes a notice out of the open mail when it has stopped being true. */
@Injectable()
export class WithdrawalReaction implements Reaction {
  constructor(private readonly database: Database) {}

  async look(projectId: number): Promise<NextSteps> {
    const followed = await listFollowed(this.database, projectId);
    const over = followed.filter(({ is_over }) => is_over);
    if (over.length > 0) await this.database.apart.rows(stopFollowing(projectId, over));
    const untrue = followed.filter(isFalse);
    const patienceMs = untrue.every(({ is_remembered }) => is_remembered) ? REPEATED_WITHIN_MS : 0;
    return untrue.length > 0 ? { act: withdraw, patienceMs } : {};
  }
}
