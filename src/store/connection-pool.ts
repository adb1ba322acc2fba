import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import type { DataSource, QueryRunner } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import type { Log } from '../core/log.js';
import { Connection, type Link, type PooledClient } from './connection.js';
import { classify, hasCause, NO_CONNECTION_LEFT } from './failures.js';
import { computed, replanned, sql, type Statement } from './sql.js';

/** Longer than the server's own time-outs, so that it fires only when the link is dead. */
const SILENCE_MS = 8000;
/** How long a call tries for a connection on a server that has none left. */
const CROWDED_PATIENCE_MS = 3000;
/** How long the pool then keeps to what it got, before it tries for more. */
const STAYS_SMALL_MS = 10_000;

/** Opening one takes up to eight round trips, which a hook has no time for. */
const KEPT_OPEN = 4;

/**
 * Sets up a new session, and tells whether it is our own: a pooler invents the process id that it
 * announces, and would leak settings to its other clients. A stricter isolation would fail lone
 * statements that race, and compiling a query costs more than any of ours saves. A plan that
 * reads a small table through would be kept when that table grows.
 */
function setUpSession(announcedId: number | undefined): Statement<{ is_own: boolean }> {
  const isOwn = announcedId === undefined ? sql`true` : sql`pg_backend_pid() = ${announcedId}`;
  return sql`
    SELECT ${computed<{ is_own: boolean }>`${isOwn} AS is_own`}, set_config('DateStyle', 'ISO', false),
      CASE WHEN ${isOwn} THEN
        set_config('default_transaction_isolation', 'read committed', false) || set_config('jit', 'off', false)
          || set_config('enable_seqscan', 'off', false)
      END`;
}

/** Hands out the connections of TypeORM's pool, ready for use. */
export class ConnectionPool {
  private readonly pool: pg.Pool;
  private readonly fullSize: number;
  private readonly opened = new WeakMap<PooledClient, { connection: Connection; at: number }>();
  private renewedAt = 0;
  private shrunkAt?: number;
  private isOpeningSpares = false;

  constructor(
    private readonly source: DataSource,
    private readonly isEmbedded: boolean,
    private readonly log: Log,
  ) {
    this.pool = (source.driver as PostgresDriver).master as pg.Pool;
    this.fullSize = this.pool.options.max;
    this.pool.options.min = KEPT_OPEN;
  }

  /** Whether a call would have to wait for a connection. */
  get isBusy(): boolean {
    return this.pool.idleCount <= this.pool.waitingCount;
  }

  get hasQueue(): boolean {
    return this.pool.waitingCount > this.pool.idleCount;
  }

  async use<T>(work: (connection: Connection, runner: QueryRunner) => Promise<T>): Promise<T> {
    const { runner, client } = await this.checkOut();
    let connection: Connection | undefined;
    try {
      connection = this.opened.get(client)?.connection ?? (await this.adopt(client));
      connection.giveUpAfter(SILENCE_MS);
      this.openSpares();
      return await work(connection, runner);
    } finally {
      connection?.giveUpAfter(0);
      await runner.release();
    }
  }

  /** No connection that is open now is handed out again: it may lead to a server that was demoted. */
  renew(): void {
    this.renewedAt = performance.now();
  }

  /** Opens connections before calls need them: the first few, and one more when none is left. */
  private openSpares(): void {
    const { totalCount, idleCount, options } = this.pool;
    const wanted = Math.max(options.min! - totalCount, this.isBusy ? 1 : 0);
    const count = Math.min(wanted, options.max - totalCount);
    if (count <= 0 || this.isOpeningSpares) return;
    this.isOpeningSpares = true;
    // The pool opens one only when asked for more than are idle.
    const uses = Array.from({ length: idleCount + count }, () => this.use(async () => {}));
    void Promise.allSettled(uses).then(() => (this.isOpeningSpares = false));
  }

  private async checkOut(): Promise<{ runner: QueryRunner; client: PooledClient }> {
    const askedAt = performance.now();
    if (askedAt > (this.shrunkAt ?? Infinity) + STAYS_SMALL_MS)
      this.pool.options.max = this.fullSize;
    for (;;) {
      const runner = this.source.createQueryRunner();
      try {
        const client = (await runner.connect()) as PooledClient;
        if ((this.opened.get(client)?.at ?? Infinity) > this.renewedAt) return { runner, client };
        void client.end();
        await runner.release();
      } catch (error) {
        const failure = classify(error);
        const mayQueue = performance.now() < askedAt + CROWDED_PATIENCE_MS;
        if (!mayQueue || !hasCause(failure, NO_CONNECTION_LEFT)) throw failure;
        await this.shrink();
      }
    }
  }

  /** Makes calls queue for the connections that are open, instead of asking for more. */
  private async shrink(): Promise<void> {
    if (this.shrunkAt === undefined)
      this.log.to.warn('The database allows fewer connections than wanted, so calls will queue.');
    this.shrunkAt = performance.now();
    this.pool.options.max = Math.max(1, this.pool.totalCount);
    // From now on idle connections are closed, as other instances need them.
    this.pool.options.min = 0;
    if (this.pool.totalCount === 0) await sleep(100);
  }

  private async adopt(client: PooledClient): Promise<Connection> {
    const at = performance.now();
    const plain = new Connection(client, this.isEmbedded ? 'embedded' : 'pooler');
    plain.socket.on('timeout', () => plain.socket.destroy(new Error('The server went silent.')));

    plain.giveUpAfter(SILENCE_MS);
    const announcedId = this.isEmbedded ? undefined : (client as { processID?: number }).processID;
    const [session] = await plain.rows(replanned(setUpSession(announcedId)));
    const link: Link = this.isEmbedded ? 'embedded' : session!.is_own ? 'direct' : 'pooler';
    const connection = new Connection(client, link);
    this.opened.set(client, { connection, at });
    return connection;
  }
}
