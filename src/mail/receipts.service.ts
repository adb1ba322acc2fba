import { Injectable } from '@nestjs/common';
import { actAs } from '../agents/roster.js';
import { unique } from '../common/collections.js';
import { Operation } from '../core/operation.js';
import { fieldProblem, invalidField } from '../protocol/problem.js';
import type { ProjectCall } from '../store/call.js';
import { Writer } from '../store/writer.js';
import { ReceiptsAnswer } from './mail.answers.js';
import { ReceiptInput } from './mail.inputs.js';
import { mailProjection } from './mail.projection.js';
import { findDeliveries, requireMessage } from './messages.queries.js';
import { markDelivery, type Mark } from './receipts.rules.js';

@Injectable()
export class ReceiptsService {
  constructor(private readonly writer: Writer) {}

  @Operation({
    name: 'ack_message',
    route: 'POST /api/mail/ack',
    description:
      'Acknowledge mail that you have dealt with. This also marks it read, so it leaves your open mail. Give message_id or message_ids.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: ReceiptInput,
    answer: ReceiptsAnswer,
  })
  ackMessage(input: ReceiptInput, call: ProjectCall): Promise<ReceiptsAnswer> {
    return this.mark('ack', input, call);
  }

  @Operation({
    name: 'mark_read',
    route: 'POST /api/mail/read',
    description: 'Mark mail read without acknowledging it. Give message_id or message_ids.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: ReceiptInput,
    answer: ReceiptsAnswer,
  })
  markRead(input: ReceiptInput, call: ProjectCall): Promise<ReceiptsAnswer> {
    return this.mark('read', input, call);
  }

  private async mark(mark: Mark, input: ReceiptInput, call: ProjectCall): Promise<ReceiptsAnswer> {
    const ids = unique([input.message_id ?? [], input.message_ids ?? []].flat());
    const field = input.message_ids ? 'message_ids' : 'message_id';
    if (ids.length === 0)
      throw invalidField(field, 'message_id or message_ids is required.', {
        action: 'find_message',
      });

    return this.writer.write(call, async (tx) => {
      const agent_name = await actAs(tx, input.agent_name);
      const db = tx.reading(mailProjection);
      const deliveries = await findDeliveries(
        db,
        tx.projectId,
        ids.map((message_id) => ({ message_id, agent_name })),
      );
      const undelivered = ids.find((id, index) => deliveries[index]?.message_id !== id);
      if (undelivered !== undefined) {
        await requireMessage(db, tx.projectId, undelivered, field);
        throw fieldProblem(
          'not_a_recipient',
          field,
          `Message ${undelivered} was not sent to ${agent_name}.`,
          'Only its recipients can mark or acknowledge it; leave it out.',
        );
      }
      const marked = deliveries.map((delivery) => markDelivery(delivery, mark, tx.now));
      tx.record(marked.flatMap(({ events }) => events));
      return { receipts: marked.map(({ receipt }) => receipt) };
    });
  }
}
