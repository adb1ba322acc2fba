import { Injectable } from '@nestjs/common';
import { actAs, retiredAmong } from '../agents/roster.js';
import { Operation } from '../core/operation.js';
import { withWarnings } from '../core/shapes.js';
import { Outdated } from '../store/assumptions.js';
import type { ProjectCall } from '../store/call.js';
import { Database } from '../store/database.js';
import { Writer } from '../store/writer.js';
import { possibleAddressees, replyAddressees, replySubject } from './addressing.rules.js';
import { analysisBytes, prepareLetter } from './letter.js';
import { SentAnswer } from './mail.answers.js';
import { ReplyInput, SendInput } from './mail.inputs.js';
import { deliveryOf, subjectOf } from './mail.lookups.js';
import { requireMessage } from './messages.queries.js';
import { PINNED_IDS, recordPin } from './pins/pins.js';
import { markDelivery } from './receipts.rules.js';
import { address, addressNeeds, recordMessage, spellThread, threadNeeds } from './sending.js';

@Injectable()
export class SendingService {
  constructor(
    private readonly writer: Writer,
    private readonly database: Database,
  ) {}

  @Operation({
    name: 'send_message',
    route: 'POST /api/mail/send',
    description:
      'Send mail to other agents. Mail to a name that has not started is kept for it. To answer a message, use reply_message.',
    access: 'write',
    actor: 'sender_name',
    tool: true,
    input: SendInput,
    answer: SentAnswer,
  })
  sendMessage(input: SendInput, call: ProjectCall): Promise<SentAnswer> {
    const { importance, ack_required } = input;
    const letter = prepareLetter(call.project.id, input.subject, input.body_md);
    const given = { to: input.to, cc: input.cc ?? [] };
    const needs = [
      ...addressNeeds(given),
      ...threadNeeds(input.thread_id),
      ...(input.pin ? [PINNED_IDS] : []),
    ];
    return this.writer.write(
      call,
      async (tx) => {
        const sender_name = await actAs(tx, input.sender_name, 'sender_name');
        const { to, cc, warnings } = await address(tx, sender_name, given, input);
        const thread_id = await spellThread(tx, input.thread_id);
        const message = recordMessage(tx, {
          ...letter,
          sender_name,
          to,
          cc,
          importance,
          ack_required,
          thread_id,
        });
        if (input.pin) await recordPin(tx, message);
        return withWarnings({ message }, warnings);
      },
      { needs, bytes: analysisBytes(letter) },
    );
  }

  @Operation({
    name: 'reply_message',
    route: 'POST /api/mail/reply',
    description:
      'Answer a message in its thread, and mark it read. With ack, this acknowledges it too.',
    access: 'write',
    actor: 'sender_name',
    tool: true,
    input: ReplyInput,
    answer: SentAnswer,
  })
  async replyMessage(input: ReplyInput, call: ProjectCall): Promise<SentAnswer> {
    const projectId = call.project.id;
    // Only a redaction changes a message, so it is read before the project is locked.
    const { body_md, ...parent } = await requireMessage(
      this.database,
      projectId,
      input.message_id,
      'message_id',
    );
    const letter = prepareLetter(projectId, replySubject(parent.subject), input.body_md);
    const ownCopy = deliveryOf({ message_id: parent.id, agent_name: input.sender_name });
    const subject = subjectOf(parent.id);
    const needs = [ownCopy, subject, ...addressNeeds(possibleAddressees(parent, input))];
    return this.writer.write(
      call,
      async (tx) => {
        if ((await tx.find(subject)) !== parent.subject) throw new Outdated();
        const sender_name = await actAs(tx, input.sender_name, 'sender_name');
        const delivery = await tx.find(ownCopy);
        if (delivery) tx.record(markDelivery(delivery, input.ack ? 'ack' : 'read', tx.now).events);

        const people = [parent.sender_name, ...parent.to, ...parent.cc];
        const { to, cc, warnings } = await address(
          tx,
          sender_name,
          replyAddressees(parent, sender_name, input, await retiredAmong(tx, people)),
          { strict: input.strict, trusted: people },
        );
        const message = recordMessage(tx, {
          ...letter,
          sender_name,
          to,
          cc,
          importance: input.importance ?? parent.importance,
          ack_required: input.ack_required,
          thread_id: parent.thread_id,
          reply_to: parent.id,
        });
        return withWarnings({ message }, warnings);
      },
      { needs, bytes: analysisBytes(letter) },
    );
  }
}
