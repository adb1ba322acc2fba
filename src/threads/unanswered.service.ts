import { Injectable } from '@nestjs/common';
import { spelled } from '../agents/agents.queries.js';
import { spellingOfFilter } from '../agents/roster.js';
import { Operation } from '../core/operation.js';
import { pageOfNames, recipientCount } from '../mail/body-budget.js';
import { requireMessage, withReceipts } from '../mail/messages.queries.js';
import type { ProjectCall } from '../store/call.js';
import { Database } from '../store/database.js';
import { together } from '../store/together.js';
import { UnansweredAnswer } from './threads.answers.js';
import { UnansweredInput } from './threads.inputs.js';
import { listUnanswered } from './unanswered.queries.js';

@Injectable()
export class UnansweredService {
  constructor(private readonly database: Database) {}

  @Operation({
    name: 'list_unanswered',
    route: 'GET /api/mail/unanswered',
    description:
      'List the mail that awaits an answer or an ack, or is high or urgent and unread: the most important first, with a total.',
    access: 'read',
    input: UnansweredInput,
    answer: UnansweredAnswer,
  })
  async listUnanswered(
    { agent_name, after_id: afterId, limit }: UnansweredInput,
    { project: { id } }: ProjectCall,
  ): Promise<UnansweredAnswer> {
    const { database } = this;
    const agentName = agent_name && spelled(id, agent_name);
    const [, , { rows, total }] = await together([
      spellingOfFilter(database, id, agent_name, 'agent_name'),
      afterId && requireMessage(database, id, afterId, 'after_id'),
      listUnanswered(database.large.lists, id, { agentName, afterId, limit: limit + 1 }),
    ]);
    const { page, has_more } = pageOfNames(rows, limit, recipientCount);
    return { messages: await withReceipts(database, id, page), total, has_more };
  }
}
