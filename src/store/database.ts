import type { OnApplicationShutdown } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import type pg from 'pg';
import { QueryFailedError, type DataSource, type EntityManager } from 'typeorm';
import { SCHEMA_VERSION } from '../../migrations/index.js';
import type { Log } from '../core/log.js';
import { unavailable } from '../core/problem.js';
import { classify, Connection } from './connection.js';
import type { EmbeddedDatabase } from './embedded/embedded-database.js';
import { SCHEMA_IS_NEWER, STORED_SCHEMA_VERSION } from './migrate.js';
import type { Sql, Statement } from './sql.js';

/** Longer than the server's own time-outs, so that it fires only when the link is dead. */
const SILENCE_MS = 8000;

/**
 * A stricter isolation would fail lone statements that race, and compiling a query costs more than
 * any of ours saves. Through a pooler these would leak to its other clients.
 */
const SESSION_SETTINGS: Statement = {
  text: `SET default_transaction_isolation = 'read committed'; SET jit = off`,
};

/** The pool of connections to either kind of database. Any outage surfaces as 503. */
export class Database implements Sql, OnApplicationShutdown {
  private readonly connections = new WeakMap<pg.PoolClient, Connection>();
  private schemaIsNewer = false;
  private checking?: Promise<void>;
  private answering = true;
  /** When the present stretch without an outage began, on the monotonic clock. */
  answeringSince = performance.now();

  constructor(
    private readonly source: DataSource,
    private readonly embedded: EmbeddedDatabase | undefined,
    private readonly log: Log,
  ) {}

  get kind(): 'embedded' | 'postgres' {
    return this.embedded ? 'embedded' : 'postgres';
  }

  rows<Row extends object>(statement: Statement): Promise<Row[]> {
    return this.withConnection((connection) => connection.rows<Row>(statement));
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
    if (this.schemaIsNewer) throw unavailable(SCHEMA_IS_NEWER);
    const runner = this.source.createQueryRunner();
    let connection: Connection | undefined;
    try {
      const client = (await runner.connect().catch((error: unknown) => {
        throw Object.assign(unavailable('The database is not answering.'), { cause: error });
      })) as pg.PoolClient;
      connection = this.connections.get(client) ?? (await this.adopt(client));
      connection.giveUpAfter(SILENCE_MS);
      return await work(connection, runner.manager);
    } finally {
      connection?.giveUpAfter(0);
      await runner.release();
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

  /** Throws 503 unless the database answers and has a schema that this program knows. */
  check(): Promise<void> {
    return (this.checking ??= this.readSchemaVersion().finally(() => (this.checking = undefined)));
  }

  @Interval(1000)
  async watch(): Promise<void> {
    const failure = await this.check().catch((error: unknown) => error as Error);
    if (failure && this.answering)
      this.log.to.warn({ cause: (failure.cause as Error | undefined)?.message }, failure.message);
    if (!failure && !this.answering) this.log.to.info('The database is answering again.');
    if (failure || !this.answering) this.answeringSince = performance.now();
    this.answering = !failure;
  }

  async onApplicationShutdown(): Promise<void> {
    await this.source.destroy();
    await this.embedded?.close();
  }

  private async readSchemaVersion(): Promise<void> {
    const [row] = await this.rows<{ stored: number }>({
      text: `SELECT ${STORED_SCHEMA_VERSION} AS stored`,
      values: [],
    });
    this.schemaIsNewer = row!.stored > SCHEMA_VERSION;
    if (this.schemaIsNewer) throw unavailable(SCHEMA_IS_NEWER);
  }

  private async adopt(client: pg.PoolClient): Promise<Connection> {
    const plain = new Connection(client, false);
    plain.socket.on('timeout', () => plain.socket.destroy(new Error('The server went silent.')));

    plain.giveUpAfter(SILENCE_MS);
    // A pooler invents the process id that it announces, and may move us between server
    // sessions, where named statements would be missing.
    const [backend] = await plain.rows<{ pid: number }>({
      text: `SELECT pg_backend_pid() AS pid, set_config('DateStyle', 'ISO', false)`,
    });
    const direct =
      this.embedded !== undefined || backend!.pid === (client as { processID?: number }).processID;
    if (direct) await plain.rows(SESSION_SETTINGS);
    const connection = new Connection(client, direct);
    this.connections.set(client, connection);
    return connection;
  }
}
