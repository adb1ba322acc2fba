import type { Socket } from 'node:net';
import pg from 'pg';
import { entry } from '../core/collections.js';
import { unavailable } from '../core/problem.js';
import type { Sql, Statement } from './sql.js';

/** Connection and resource failures, shutdowns, time-outs, and a server that became a standby. */
const TRANSIENT_STATES = /^(08|53|57|58|25P03|25006|55P03|40P01)/;

const statementNames = new Map<string, string>();

/** Turns a failure of the database itself into 503; a faulty statement stays the error it is. */
export function classify(error: unknown): unknown {
  const faultyStatement =
    error instanceof pg.DatabaseError && !TRANSIENT_STATES.test(error.code ?? '');
  if (faultyStatement) return error;
  const busy = error instanceof pg.DatabaseError && error.code === '55P03';
  const problem = unavailable(
    busy ? 'The project is busy with another write.' : 'The database is not answering.',
  );
  return Object.assign(problem, { cause: error });
}

/** Whether the database refused the values themselves: a duplicate, an overflow, a NUL. */
export function isRefusalOfData(error: unknown): error is Error {
  return error instanceof pg.DatabaseError && /^(21|22|23|54)/.test(error.code ?? '');
}

/** One client, checked out of the pool. Statements sent without waiting are pipelined. */
export class Connection implements Sql {
  constructor(
    private readonly client: pg.PoolClient,
    private readonly canPrepare: boolean,
  ) {}

  async rows<Row extends object>({ text, values, replan }: Statement): Promise<Row[]> {
    const prepared = this.canPrepare && values && !replan;
    const name = prepared
      ? entry(statementNames, text, () => `agent_mail_${statementNames.size}`)
      : undefined;
    try {
      return (await this.client.query<Row>({ name, text, values })).rows;
    } catch (error) {
      throw classify(error);
    }
  }

  /** Sends the statements that `start` begins in one packet, and waits for them all. */
  together<T extends Promise<unknown>[] | []>(
    start: () => T,
  ): Promise<{ [K in keyof T]: Awaited<T[K]> }> {
    this.socket.cork();
    try {
      return Promise.all(start());
    } finally {
      this.socket.uncork();
    }
  }

  pipeline(statements: Statement[]): Promise<object[][]> {
    return this.together(() => statements.map((statement) => this.rows(statement)));
  }

  /** Drops the connection if the server stays silent this long; 0 waits for ever. */
  giveUpAfter(milliseconds: number): void {
    // The embedded database's socket cannot be cut off, and has no time-out.
    (this.socket as Partial<Socket>).setTimeout?.(milliseconds);
  }

  get socket(): Socket {
    return this.client.connection.stream as Socket;
  }
}
