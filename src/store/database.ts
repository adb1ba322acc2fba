import type { OnApplicationShutdown } from '@nestjs/common';
import { QueryFailedError, type DataSource, type EntityManager } from 'typeorm';
import type { Log } from '../core/log.js';
import { unavailable } from '../protocol/problem.js';
import { ConnectionPool } from './connection-pool.js';
import type { Connection } from './connection.js';
import type { DatabaseStatus } from './database-status.js';
import type { EmbeddedDatabase } from './embedded/embedded-database.js';
import { classify, DatabaseFailure } from './failures.js';
import { LargeReads } from './large-reads.js';
import { DATABASE_IS_NEWER } from './revisions.js';
import { SharedConnection } from './shared-connection.js';
import type { Queryable, Statement } from './sql.js';

/** Of each kind, among the ten connections to a server. The embedded database has only one. */
const LARGE_READS_AT_ONCE = 3;
/** A page of this many rows is never large, unless it has whole bodies. */
const SMALL_PAGE_ROWS = 20;

/** Either kind of database. Any failure of its own surfaces as 503, with the cause. */
export class Database implements Queryable, OnApplicationShutdown {
  /** Set once a newer release has upgraded it: this one could misread it. */
  isNewer = false;
  readonly large: LargeReads;
  private readonly pool: ConnectionPool;
  private shared?: SharedConnection;

  constructor(
    private readonly source: DataSource,
    private readonly embedded: EmbeddedDatabase | undefined,
    private readonly status: DatabaseStatus,
    log: Log,
  ) {
    this.pool = new ConnectionPool(source, embedded !== undefined, log);
    this.large = new LargeReads(this.apart, embedded ? 1 : LARGE_READS_AT_ONCE);
  }

  /** For a statement that may be slow, or must not be late: it gets a connection to itself. */
  readonly apart: Queryable = {
    rows: (statement) => this.withConnection((connection) => connection.rows(statement)),
  };

  /** Where to read a page. A small one does not wait behind large ones. */
  forPage({ limit, full = false }: { limit: number; full?: boolean }): Queryable {
    if (full) return this.large.bulk;
    return limit > SMALL_PAGE_ROWS ? this.large.lists : this;
  }

  get kind(): 'embedded' | 'postgres' {
    return this.embedded ? 'embedded' : 'postgres';
  }

  /**
   * A statement by itself. Those asked in one turn run in order on one connection, in one round
   * trip, whichever calls they are for.
   */
  async rows<Row extends object>(statement: Statement<Row>): Promise<Row[]> {
    if (!this.shared || !this.mayJoin(this.shared))
      this.shared = new SharedConnection((work) => this.withConnection(work));
    try {
      return await this.shared.rows(statement);
    } catch (error) {
      throw this.reported(error);
    }
  }

  /** Ordinary reads and writes of entities. */
  orm<T>(work: (manager: EntityManager) => Promise<T>): Promise<T> {
    return this.withConnection(async (_connection, manager) => {
      try {
        return await work(manager);
      } catch (error) {
        throw error instanceof QueryFailedError ? classify(error.driverError) : error;
      }
    });
  }

  /** `work` must use only the connection it is given: the embedded pool has no second one. */
  async withConnection<T>(
    work: (connection: Connection, manager: EntityManager) => Promise<T>,
  ): Promise<T> {
    if (this.isNewer) throw unavailable(DATABASE_IS_NEWER);
    try {
      return await this.pool.use((connection, { manager }) => work(connection, manager));
    } catch (error) {
      throw this.reported(error);
    }
  }

  /** Runs `work`, which begins and commits a transaction, and rolls back if it throws. */
  inTransaction<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    return this.withConnection(async (connection) => {
      try {
        return await work(connection);
      } catch (error) {
        await connection.rows({ text: 'ROLLBACK' }).catch(() => connection.socket.destroy());
        throw error;
      }
    });
  }

  renewConnections(): void {
    this.pool.renew();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.source.destroy();
    await this.embedded?.close();
  }

  /** With no connection free, going behind other statements beats waiting, unless others wait. */
  private mayJoin({ isInUse, isGathering, isConnected, isYoung }: SharedConnection): boolean {
    if (!isInUse) return false;
    if (isGathering) return true;
    return this.pool.isBusy && (!isConnected || (isYoung && !this.pool.hasQueue));
  }

  private reported(error: unknown): unknown {
    if (error instanceof DatabaseFailure && error.reach !== 'call') this.status.report(error);
    return error;
  }
}
