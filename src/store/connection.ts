import type { Socket } from 'node:net';
import pg from 'pg';
import { entry } from '../common/collections.js';
import { classify } from './failures.js';
import type { Queryable, Statement } from './sql.js';
import { together } from './together.js';

/**
 * An instance that freezes in mid-write loses its lock before the next one stops waiting. They are
 * set for each transaction, because a pooler refuses them as start-up parameters.
 */
const TIME_OUTS = {
  write: { statement: '7s', idle: '4s' },
  long: { statement: '0', idle: '10s' },
};

/** A pooler may move us between server sessions; the embedded database has one, and no other user. */
export type Link = 'direct' | 'pooler' | 'embedded';

const statementNames = new Map<string, string>();

/** Keeps the error that broke it: later statements are told only that it is broken. */
export class PooledClient extends pg.Client {
  brokenBy?: Error;

  constructor(config: pg.ClientConfig) {
    super(config);
    // Unheard, the event would end the process; it can come with the packet that completes connecting.
    this.on('error', (error) => (this.brokenBy ??= error));
  }
}

/** One client, checked out of the pool. No statement waits for the answer to the one before. */
export class Connection implements Queryable {
  constructor(
    private readonly client: PooledClient,
    private readonly link: Link,
  ) {}

  /** It leaves in one packet with all that is asked before the caller has to wait. */
  rows<Row extends object>(statement: Statement<Row>): Promise<Row[]> {
    const { socket } = this;
    if (!socket.writableCorked) {
      socket.cork();
      queueMicrotask(() => process.nextTick(() => socket.uncork()));
    }
    return this.send(statement);
  }

  /** Begins a transaction that writes. */
  begin(kind: keyof typeof TIME_OUTS): Promise<unknown> {
    const { statement, idle } = TIME_OUTS[kind];
    const timeOuts = `
      SET LOCAL lock_timeout = '6s';
      SET LOCAL statement_timeout = '${statement}';
      SET LOCAL idle_in_transaction_session_timeout = '${idle}'`;
    // In the embedded database they would protect nobody, and one that fires stops it.
    return this.rows({
      text: `BEGIN ISOLATION LEVEL READ COMMITTED; ${this.link === 'embedded' ? '' : timeOuts}`,
    });
  }

  /** Sends these at once, so that the database works while the caller does. */
  pipeline(statements: Statement[]): Promise<object[][]> {
    this.socket.cork();
    const results = statements.map((statement) => this.send(statement));
    this.socket.uncork();
    return together(results);
  }

  /** Drops the connection if the server stays silent this long; 0 waits for ever. */
  giveUpAfter(milliseconds: number): void {
    // The embedded database has a watchdog of its own.
    if (this.link !== 'embedded') this.socket.setTimeout(milliseconds);
  }

  get socket(): Socket {
    return this.client.connection.stream as Socket;
  }

  private async send<Row extends object>({ text, values, replan }: Statement<Row>): Promise<Row[]> {
    const prepared = this.link !== 'pooler' && values && !replan;
    const name = prepared
      ? entry(statementNames, text, () => `agent_mail_${statementNames.size}`)
      : undefined;
    try {
      return (await this.client.query<Row>({ name, text, values })).rows;
    } catch (error) {
      throw classify(error instanceof pg.DatabaseError ? error : (this.client.brokenBy ?? error));
    }
  }
}
