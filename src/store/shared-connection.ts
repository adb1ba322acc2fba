import type { Connection } from './connection.js';
import type { Queryable, Statement } from './sql.js';

/** After this it takes no more: it may be stuck behind a slow statement. */
const JOINABLE_MS = 250;

/** A connection on loan to lone statements. It goes back when the last of them is answered. */
export class SharedConnection implements Queryable {
  /** True until the event loop has gone round: what is asked in one turn travels together. */
  isGathering = true;
  isConnected = false;
  private readonly askedAt = performance.now();
  private readonly connection: Promise<Connection>;
  private unanswered = 0;
  private giveBack?: () => void;

  constructor(borrow: (work: (connection: Connection) => Promise<void>) => Promise<void>) {
    setImmediate(() => (this.isGathering = false));
    this.connection = new Promise((resolve, reject) => {
      borrow((connection) => {
        this.isConnected = true;
        resolve(connection);
        return new Promise((done) => (this.giveBack = done));
      }).catch(reject);
    });
  }

  get isInUse(): boolean {
    return this.unanswered > 0;
  }

  get isYoung(): boolean {
    return performance.now() < this.askedAt + JOINABLE_MS;
  }

  async rows<Row extends object>(statement: Statement<Row>): Promise<Row[]> {
    this.unanswered++;
    try {
      return await (await this.connection).rows(statement);
    } finally {
      if (--this.unanswered === 0) this.giveBack?.();
    }
  }
}
