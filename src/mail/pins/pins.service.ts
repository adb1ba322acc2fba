import { Injectable } from '@nestjs/common';
import { actAs } from '../../agents/roster.js';
import { Operation } from '../../core/operation.js';
import type { ProjectCall } from '../../store/call.js';
import type { Transaction } from '../../store/transaction.js';
import { Writer } from '../../store/writer.js';
import { UnpinAnswer } from '../mail.answers.js';
import type { PinEvent } from '../mail.events.js';
import { UnpinInput } from '../mail.inputs.js';
import { mailProjection } from '../mail.projection.js';
import { requireMessage } from '../messages.queries.js';
import { PINNED_IDS } from './pins.js';

@Injectable()
export class PinsService {
  constructor(private readonly writer: Writer) {}

  @Operation({
    name: 'unpin_message',
    route: 'POST /api/mail/unpin',
    description: 'Stop showing a pinned message to agents that start.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: UnpinInput,
    answer: UnpinAnswer,
  })
  unpinMessage(input: UnpinInput, call: ProjectCall): Promise<UnpinAnswer> {
    const { message_id } = input;
    const unpin = async (tx: Transaction): Promise<UnpinAnswer> => {
      const agent_name = await actAs(tx, input.agent_name);
      const unpinned = (await tx.find(PINNED_IDS)).includes(message_id);
      const event: PinEvent = { type: 'message.unpinned', agent_name, data: { message_id } };
      if (unpinned) tx.record([event]);
      else await requireMessage(tx.reading(mailProjection), tx.projectId, message_id, 'message_id');
      return { unpinned };
    };
    return this.writer.write(call, unpin, { needs: [PINNED_IDS] });
  }
}
