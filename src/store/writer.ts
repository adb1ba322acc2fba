import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import pLimit from 'p-limit';
import { Metrics } from '../core/metrics.js';
import { isUnavailable, ProjectDeleted, unavailable } from '../protocol/problem.js';
import { BatchTransaction } from './batch-transaction.js';
import { decideBatch, type CommandResult, type DecidedBatch } from './batch.js';
import type { ProjectCall } from './call.js';
import { Catalogue } from './catalogue.js';
import { ChangeFeed, type Commit } from './change-feed.js';
import { commandOf, needsOf, type Command, type CommandOptions } from './command.js';
import type { Connection } from './connection.js';
import { Database } from './database.js';
import { Lookups } from './lookups.js';
import { createProjectHead, evictStalledHolder, lockHistory, lockProject } from './project-head.js';
import { Rebuilds } from './replay/rebuilds.js';
import type { Queryable } from './sql.js';
import { StoredAnswers } from './stored-answers.js';
import { together } from './together.js';
import type { Transaction } from './transaction.js';
import { WriteQueue } from './write-queue.js';

/** Fewer than the pool's connections, so that reads always find one. */
const CONCURRENT_TRANSACTIONS = 6;
/** Behind stalled transactions, later ones are refused instead of each timing out in turn. */
const LONGEST_TURN_WAIT_MS = 7000;

type Committed = Commit & { results: CommandResult[] };

/**
 * The one write path. A project's commands queue here and commit in groups: whatever waits when
 * the project's lock is asked for shares a transaction, and nobody is answered before it commits.
 */
@Injectable()
export class Writer implements BeforeApplicationShutdown {
  private readonly queue = new WriteQueue();
  private readonly draining = new Map<number, Promise<void>>();
  private readonly inTurn = pLimit(CONCURRENT_TRANSACTIONS);

  constructor(
    private readonly database: Database,
    private readonly catalogue: Catalogue,
    private readonly rebuilds: Rebuilds,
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

  /** Runs a caller's command, at most once for its idempotency key. */
  write<T>(
    call: ProjectCall,
    run: (tx: Transaction) => Promise<T>,
    more: CommandOptions<T> = {},
  ): Promise<T> {
    return this.submit(call.project.id, commandOf(call, run, more));
  }

  submit<T>(projectId: number, command: Command<T>): Promise<T> {
    const answer = this.queue.add(projectId, command);
    if (!this.draining.has(projectId) && this.queue.waiting(projectId) > 0)
      this.draining.set(projectId, this.drain(projectId));
    return answer;
  }

  /** Runs a command by itself, in a project that is created for it. */
  async submitToNewProject<T>(command: Command<T>): Promise<T> {
    const committed = await this.transact(async (connection) => {
      const begun = connection.begin('write');
      const [, projectId] = await together([begun, createProjectHead(connection)]);
      const { tx, results, saveAnswers } = await this.decide(connection, begun, projectId, [
        command,
      ]);
      // The project must go with the refusal.
      if ('refusal' in results[0]!) throw results[0].refusal;
      return { ...(await tx.commit(saveAnswers)), results };
    });
    this.announce(committed);
    return (committed.results[0] as { answer: T }).answer;
  }

  /** Runs work that changes what is stored already, in a transaction of its own that may be long. */
  async alone<T>(
    projectId: number,
    work: (tx: Transaction, db: Queryable) => Promise<T>,
  ): Promise<T> {
    const { answer, commit } = await this.database.inTransaction(async (connection) => {
      connection.giveUpAfter(0);
      const [, , head, projections] = await together([
        connection.begin('long'),
        connection.rows(lockHistory(projectId)),
        lockProject(connection, projectId, this.catalogue),
        this.rebuilds.projectionsInStep(connection, projectId),
      ]);
      const lookups = new Lookups(projectId);
      const tx = new BatchTransaction(
        connection,
        head,
        projections,
        this.catalogue.events,
        lookups,
      );
      return { answer: await work(tx, connection), commit: await tx.commit([]) };
    });
    this.feed.committed(commit);
    return answer;
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all(this.draining.values());
  }

  private async drain(projectId: number): Promise<void> {
    // After an unexpected error, ever smaller batches single out the command that caused it.
    let most = Infinity;
    while (this.queue.waiting(projectId) > 0) {
      let tried = 0;
      const committed = await this.commitBatch(projectId, () => {
        const batch = this.queue.peekBatch(projectId, most);
        tried = batch.length;
        return batch.map(({ command }) => command);
      }).catch((error: unknown) => this.failBatch(projectId, tried, error));

      if (committed) {
        this.queue.settle(projectId, committed.results);
        this.announce(committed);
        most *= 2;
      } else most = tried > 1 ? Math.ceil(tried / 2) : Infinity;
    }
    this.draining.delete(projectId);
  }

  /** Commands that it does not refuse are run again. */
  private failBatch(projectId: number, size: number, error: unknown): undefined {
    if (isUnavailable(error) || error instanceof ProjectDeleted || size === 0) {
      // A lost connection may have committed, so nothing is run again.
      this.queue.refuse(projectId, this.queue.waiting(projectId), error);
      evictStalledHolder(this.database, projectId).catch(() => {});
    } else if (size === 1) this.queue.refuse(projectId, 1, error);
  }

  private commitBatch(projectId: number, takeCommands: () => Command[]): Promise<Committed> {
    return this.transact(async (connection) => {
      const commands = takeCommands();
      const begun = connection.begin('write');
      const { tx, results, saveAnswers } = await this.decide(
        connection,
        begun,
        projectId,
        commands,
      );
      return { ...(await tx.commit(saveAnswers)), results };
    });
  }

  private transact<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    const queuedAt = performance.now();
    return this.inTurn(() => {
      if (performance.now() - queuedAt > LONGEST_TURN_WAIT_MS)
        throw unavailable('The database is not keeping up.');
      this.rebuilds.requireEssentials();
      return this.database.inTransaction(work);
    });
  }

  /** The reads follow the lock in one round trip, so they see what its last holder wrote. */
  private async decide(
    connection: Connection,
    begun: Promise<unknown>,
    projectId: number,
    commands: Command[],
  ): Promise<DecidedBatch & { tx: BatchTransaction }> {
    const lookups = new Lookups(projectId);
    const keys = commands.flatMap(({ retry }) => retry?.key ?? []);
    const [, head, projections, stored] = await together([
      begun,
      lockProject(connection, projectId, this.catalogue),
      this.rebuilds.projectionsInStep(connection, projectId),
      StoredAnswers.load(connection, projectId, keys),
      lookups.findAll(commands.flatMap(needsOf), () => connection),
    ]);
    const tx = new BatchTransaction(connection, head, projections, this.catalogue.events, lookups);
    return { tx, ...(await decideBatch(tx, commands, stored)) };
  }

  /** Never part of a batch's try: a fault here must not make committed commands run again. */
  private announce(committed: Committed): void {
    this.metrics.batchSize.observe(committed.results.length);
    this.feed.committed(committed);
  }
}
