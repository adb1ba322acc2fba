import { Injectable } from '@nestjs/common';
import { ArrayContains, LessThan, type FindOptionsWhere } from 'typeorm';
import { listRetired } from '../agents/agents.queries.js';
import { spellingOfFilter } from '../agents/roster.js';
import { nearNames } from '../common/near-names.js';
import { nameKey, quote } from '../common/text.js';
import { Operation } from '../core/operation.js';
import { pageOfMessages, pageOfNames } from '../mail/body-budget.js';
import { findMessage, listMessages, withReceipts } from '../mail/messages.queries.js';
import type { NextStep } from '../protocol/next-step.js';
import { fieldProblem } from '../protocol/problem.js';
import type { ProjectCall } from '../store/call.js';
import { Database } from '../store/database.js';
import { together } from '../store/together.js';
import { summarise } from './summary.rules.js';
import { Summary, ThreadAnswer, ThreadsAnswer } from './threads.answers.js';
import { Thread } from './threads.entities.js';
import { ThreadIdInput, ThreadInput, ThreadsInput } from './threads.inputs.js';
import {
  readActionItems,
  readAwaitedAcks,
  readOpenQuestions,
  readSummarised,
} from './threads.queries.js';

const THREADS_SUGGESTED_FROM = 200;

@Injectable()
export class ThreadsService {
  constructor(private readonly database: Database) {}

  @Operation({
    name: 'list_threads',
    route: 'GET /api/mail/threads',
    description: 'List threads, latest activity first.',
    access: 'read',
    input: ThreadsInput,
    answer: ThreadsAnswer,
  })
  async listThreads(
    { agent_name, before_id, limit }: ThreadsInput,
    { project }: ProjectCall,
  ): Promise<ThreadsAnswer> {
    const participant = await spellingOfFilter(this.database, project.id, agent_name, 'agent_name');
    const where: FindOptionsWhere<Thread> = { project_id: project.id };
    if (participant) where.participants = ArrayContains([participant]);
    if (before_id !== undefined) where.last_message_id = LessThan(before_id);
    const { page, has_more } = pageOfNames(
      await this.latest(where, limit + 1),
      limit,
      ({ participants }) => participants.length,
    );
    const threads = page.map(
      ({ thread_id, subject, participants, message_count, last_message_id, last_at }) => ({
        thread_id,
        subject,
        participants,
        message_count,
        last_message_id,
        last_at,
      }),
    );
    return { threads, has_more };
  }

  @Operation({
    name: 'get_thread_summary',
    route: 'GET /api/mail/thread/:id/summary',
    description:
      'Catch up on a thread in under 8 KB: decisions, blockers, action items, files and open questions. Try this before get_thread.',
    access: 'read',
    tool: true,
    input: ThreadIdInput,
    answer: Summary,
  })
  async getThreadSummary({ id }: ThreadIdInput, { project }: ProjectCall): Promise<Summary> {
    const thread = await this.require(project.id, id);
    const db = this.database;
    const [messages, actionItems, awaitingAck, questions, retired] = await together([
      readSummarised(db.large.lists, thread),
      readActionItems(db, thread),
      readAwaitedAcks(db, thread),
      readOpenQuestions(db, thread),
      listRetired(db, project.id),
    ]);
    return summarise({ thread, messages, actionItems, awaitingAck, questions, retired });
  }

  @Operation({
    name: 'get_thread',
    route: 'GET /api/mail/thread/:id',
    description: "Read a thread's messages, oldest first.",
    access: 'read',
    tool: true,
    input: ThreadInput,
    answer: ThreadAnswer,
  })
  async getThread(
    { id, after_id, limit, full, receipts }: ThreadInput,
    { project }: ProjectCall,
  ): Promise<ThreadAnswer> {
    const { thread_id } = await this.require(project.id, id);
    const rows = await listMessages(this.database.forPage({ limit, full }), project.id, {
      threadId: thread_id,
      afterId: after_id,
      order: 'ASC',
      limit: limit + 1,
      full,
    });
    const { messages, has_more } = pageOfMessages(rows, { limit, full });
    return {
      thread_id,
      messages: receipts ? await withReceipts(this.database, project.id, messages) : messages,
      has_more,
    };
  }

  private latest(where: FindOptionsWhere<Thread>, take: number): Promise<Thread[]> {
    return this.database.orm((orm) =>
      orm.find(Thread, { where, order: { last_message_id: 'DESC' }, take }),
    );
  }

  private find(project_id: number, threadId: string): Promise<Thread | null> {
    return this.database.orm((orm) =>
      orm.findOneBy(Thread, { project_id, key: nameKey(threadId) }),
    );
  }

  /** `id` is a thread's id or, failing that, the id of any message in it. */
  private async require(projectId: number, id: string): Promise<Thread> {
    const named = await this.find(projectId, id);
    const message =
      !named && /^\d{1,15}$/.test(id) && (await findMessage(this.database, projectId, Number(id)));
    const thread = message ? await this.find(projectId, message.thread_id) : named;
    if (thread) return thread;
    const recent = await this.latest({ project_id: projectId }, THREADS_SUGGESTED_FROM);
    // The route takes a last `/summary` for its own.
    const swallowed = await this.find(projectId, `${id}/summary`);
    const known = recent.map(({ thread_id }) => thread_id);
    const advice: string | NextStep = swallowed
      ? `For the thread ${quote(swallowed.thread_id)}, write ${encodeURIComponent(swallowed.thread_id)} in the address.`
      : { action: 'find_thread', suggestions: nearNames(id, known) };
    throw fieldProblem('unknown_thread', 'id', `No thread is named ${quote(id)}.`, advice);
  }
}
