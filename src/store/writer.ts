import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { Metrics } from '../core/metrics.js';
import type { ProjectCall } from '../core/operation.js';
import { isUnavailable, unavailable } from '../core/problem.js';
import { decideBatch, type Command, type CommandResult } from './batch.js';
import { ChangeFeed } from './change-feed.js';
import type { Connection } from './connection.js';
import { Database } from './database.js';
import { evictStalledHolder, lockProject, type ProjectHead } from './project-head.js';
import { Projections } from './projection.js';
import type { Sql, Statement } from './sql.js';
import { BatchTransaction, type Memory, type Transaction } from './transaction.js';
import { WriteQueue } from './write-queue.js';

/** Fewer than the pool's connections, so that reads always find one. */
const CONCURRENT_TRANSACTIONS = 6;
/** Behind stalled transactions, later ones are refused instead of each timing out in turn. */
const LONGEST_TURN_WAIT_MS = 7000;

/**
 * The one write path. A project's commands queue here and commit in groups: whatever waits when
 * the project's lock is won shares a transaction, and nobody is answered before it commits.
 */
@Injectable()
export class Writer implements BeforeApplicationShutdown {
  private readonly queue = new WriteQueue();
  private readonly draining = new Map<number, Promise<void>>();
  private readonly inTurn = pLimit(CONCURRENT_TRANSACTIONS);
  private readonly memories = new LRUCache<number, Memory>({ max: 100 });

  constructor(
    private readonly database: Database,
    private readonly projections: Projections,
    private readonly feed: ChangeFeed,
    private readonly metrics: Metrics,
  ) {
    metrics.observe(
      'write_queue_depth',
      'Writes accepted and not yet answered.',
      () => this.queue.depth,
    );
  }

  /** Throws 503 if the queue is full, so that a caller is refused before its input is worked on. */
  requireRoom(projectId: number): void {
    this.queue.requireRoom(projectId);
  }

  /**
   * Runs a caller's command, at most once for its idempotency key. `preparedBytes` is the memory
   * that `run` keeps beyond the request itself.
   */
  write<T>(
    { project, bytes, retry }: ProjectCall,
    run: (tx: Transaction) => Promise<T>,
    preparedBytes = 0,
  ): Promise<T> {
    return this.submit(project.id, { run, bytes: bytes + preparedBytes, retry });
  }

  submit<T>(projectId: number, command: Command<T>): Promise<T> {
    const answer = this.queue.add(projectId, command);
    if (!this.draining.has(projectId) && this.queue.waiting(projectId) > 0)
      this.draining.set(projectId, this.drain(projectId));
    return answer;
  }

  /** Runs a command by itself, after `plan` has found or created its project in the same transaction. */
  submitAlone<T>(
    plan: (sql: Sql) => Promise<{ projectId: number; command: Command<T> }>,
  ): Promise<T> {
    return this.transact(async (connection) => {
      await connection.begin('write');
      const { projectId, command } = await plan(connection);
      const tx = this.open(connection, await lockProject(connection, projectId), new Map());
      const { results, saveAnswers } = await decideBatch(tx, [command]);
      const result = results[0]!;
      if ('refusal' in result) throw result.refusal;
      await this.commit(tx, saveAnswers, 1);
      return result.answer as T;
    });
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all(this.draining.values());
  }

  private async drain(projectId: number): Promise<void> {
    // After an unexpected error, ever smaller batches single out the command that caused it.
    let most = Infinity;
    while (this.queue.waiting(projectId) > 0) {
      let tried = 0;
      try {
        const results = await this.commitBatch(projectId, () => {
          const batch = this.queue.peekBatch(projectId, most);
          tried = batch.length;
          return batch.map(({ command }) => command);
        });
        this.queue.settle(projectId, results);
        most *= 2;
      } catch (error) {
        this.memories.delete(projectId);
        if (isUnavailable(error) || tried === 0) {
          // A lost connection may have committed, so nothing is run again.
          this.queue.refuse(projectId, this.queue.waiting(projectId), error);
          evictStalledHolder(this.database, projectId).catch(() => {});
        } else if (tried === 1) {
          this.queue.refuse(projectId, 1, error);
        }
        most = tried > 1 ? Math.ceil(tried / 2) : Infinity;
      }
    }
    this.draining.delete(projectId);
  }

  private commitBatch(projectId: number, takeCommands: () => Command[]): Promise<CommandResult[]> {
    return this.transact(async (connection) => {
      const [, head] = await connection.together(() => [
        connection.begin('write'),
        lockProject(connection, projectId),
      ]);
      const tx = this.open(connection, head, this.memoryOf(projectId));
      const { results, saveAnswers } = await decideBatch(tx, takeCommands());
      await this.commit(tx, saveAnswers, results.length);
      return results;
    });
  }

  private transact<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    const queuedAt = performance.now();
    return this.inTurn(() => {
      if (performance.now() - queuedAt > LONGEST_TURN_WAIT_MS)
        throw unavailable('The database is not keeping up.');
      return this.database.inTransaction(work);
    });
  }

  private open(connection: Connection, head: ProjectHead, memory: Memory): BatchTransaction {
    return new BatchTransaction(connection, head, this.projections.all, memory);
  }

  private async commit(
    tx: BatchTransaction,
    saveAnswers: Statement[],
    size: number,
  ): Promise<void> {
    await tx.commit(saveAnswers);
    this.metrics.batchSize.observe(size);
    this.feed.committed(tx.projectId, tx.events);
  }

  private memoryOf(projectId: number): Memory {
    const memory =
      this.memories.get(projectId) ?? new LRUCache<string, { value: unknown }>({ max: 1000 });
    this.memories.set(projectId, memory);
    return memory;
  }
}
