import { Injectable } from '@nestjs/common';
import { ENDINGS_TOPIC, sessionTopic } from '../agents/agents.events.js';
import { spelled } from '../agents/agents.queries.js';
import { endedWarning, spellingOf, spellingOfFilter } from '../agents/roster.js';
import { Operation } from '../core/operation.js';
import type { ProjectCall } from '../store/call.js';
import { Database } from '../store/database.js';
import type { Interest } from '../store/subscription.js';
import { together } from '../store/together.js';
import { Waits } from '../store/waits.js';
import { pageOfMessages } from './body-budget.js';
import { hasMatches, readInbox } from './inbox.queries.js';
import { InboxAnswer, MessageAnswer, TrackedAnswer } from './mail.answers.js';
import { ackTopic, inboxTopic } from './mail.events.js';
import { InboxInput, MessageInput, OutboxInput, RecentInput } from './mail.inputs.js';
import {
  listMessages,
  requireMessage,
  withReceipts,
  type MessageFilter,
} from './messages.queries.js';

@Injectable()
export class ReadingService {
  constructor(
    private readonly database: Database,
    private readonly waits: Waits,
  ) {}

  @Operation({
    name: 'get_inbox',
    route: 'GET /api/mail/inbox',
    description:
      'List your mail, newest first; status=open shows what you have yet to handle. Listing marks nothing: reply or acknowledge. With wait, it returns as soon as mail arrives, so never poll.',
    access: 'read',
    actor: 'agent_name',
    tool: true,
    input: InboxInput,
    answer: InboxAnswer,
  })
  async getInbox(input: InboxInput, call: ProjectCall): Promise<InboxAnswer> {
    const projectId = call.project.id;
    const waitsForUnread = input.wait !== undefined && input.after_id === undefined;
    const status = input.status ?? (waitsForUnread ? 'unread' : 'all');
    const query = {
      ...input,
      status,
      agent_name: spelled(projectId, input.agent_name),
      from: input.from && spelled(projectId, input.from),
    };
    // A wait may be for a sender that has not started yet, so only a plain read refuses one.
    const knownSender = input.wait === undefined ? input.from : undefined;
    const { database } = this;
    const awaited = input.wait && input.from ? [input.from] : [];
    const interest = { topics: [inboxTopic(input.agent_name), ...awaited.map(sessionTopic)] };
    return this.waits.read(call, input.wait, interest, async () => {
      const [hopeless, , , hasEnough, answer] = await together([
        // It is read first, so that the answer has the sender's last mail.
        awaited.length > 0 ? endedWarning(database, projectId, awaited, 'write') : undefined,
        spellingOf(database, projectId, input.agent_name),
        spellingOfFilter(database, projectId, knownSender, 'from'),
        // A page may not hold them all. They are counted first, so that the answer is not from before they came.
        input.min_count > 1 && hasMatches(database, projectId, query, input.min_count),
        readInbox(database.forPage(input), projectId, query),
      ]);
      return {
        answer,
        hopeless,
        satisfied: input.min_count > 1 ? hasEnough : answer.messages.length > 0,
      };
    });
  }

  @Operation({
    name: 'get_message',
    route: 'GET /api/mail/messages/:id',
    description:
      'Get one whole message, and who has read and acknowledged it. With wait, it returns once everyone in `to` has acknowledged.',
    access: 'read',
    actor: 'agent_name',
    tool: true,
    input: MessageInput,
    answer: MessageAnswer,
  })
  async getMessage({ id, wait }: MessageInput, call: ProjectCall): Promise<MessageAnswer> {
    const message = await requireMessage(this.database, call.project.id, id, 'id');
    const interest: Interest = {
      topics: [ackTopic(id), ENDINGS_TOPIC],
      concerns: ({ data }) => message.to.includes((data as { agent_name: string }).agent_name),
    };
    return this.waits.read(call, wait, interest, async () => {
      const { receipts } = (await withReceipts(this.database, call.project.id, [message]))[0]!;
      const owing = receipts
        .filter(
          ({ agent_name, acked_at, ack_waived }) =>
            !acked_at && !ack_waived && message.to.includes(agent_name),
        )
        .map(({ agent_name }) => agent_name);
      const hopeless =
        wait && owing.length > 0
          ? await endedWarning(this.database, call.project.id, owing, 'acknowledge')
          : undefined;
      return { answer: { message, receipts }, hopeless, satisfied: owing.length === 0 };
    });
  }

  @Operation({
    name: 'get_outbox',
    route: 'GET /api/mail/outbox',
    description: 'List the mail that you sent, newest first, with its receipts.',
    access: 'read',
    actor: 'agent_name',
    input: OutboxInput,
    answer: TrackedAnswer,
  })
  async getOutbox(input: OutboxInput, { project }: ProjectCall): Promise<TrackedAnswer> {
    const sender = await spellingOf(this.database, project.id, input.agent_name);
    return this.track(project.id, input, {
      sender,
      pending: input.awaiting_ack ? 'ack' : undefined,
    });
  }

  @Operation({
    name: 'list_messages',
    route: 'GET /api/mail/messages',
    description: "List the whole project's mail, newest first, with its receipts.",
    access: 'read',
    input: RecentInput,
    answer: TrackedAnswer,
  })
  listMessages(input: RecentInput, { project }: ProjectCall): Promise<TrackedAnswer> {
    return this.track(project.id, input, {
      pending: input.needs_attention ? 'attention' : undefined,
      isPinned: input.pinned,
      threadId: input.thread_id,
      until: input.until,
    });
  }

  private async track(
    projectId: number,
    { before_id, limit, full }: OutboxInput | RecentInput,
    filter: Pick<MessageFilter, 'sender' | 'pending' | 'isPinned' | 'threadId' | 'until'>,
  ): Promise<TrackedAnswer> {
    const { bulk, lists } = this.database.large;
    const rows = await listMessages(full ? bulk : lists, projectId, {
      ...filter,
      beforeId: before_id,
      order: 'DESC',
      limit: limit + 1,
      full,
    });
    const { messages, has_more } = pageOfMessages(rows, { limit, full });
    return {
      messages: await withReceipts(this.database, projectId, messages),
      has_more,
    };
  }
}
