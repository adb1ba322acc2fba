import { Duplex } from 'node:stream';
import type { PGlite } from '@electric-sql/pglite';

const TERMINATE = 0x58;

/** An in-process socket from `pg` to PGlite. PGlite has one session: pool at most one of these. */
export class PgliteSocket extends Duplex {
  private unsent = Buffer.alloc(0);
  private greeted = false;

  constructor(private readonly db: PGlite) {
    super();
  }

  connect(): this {
    // The previous client may have gone in mid-transaction, and its statements are still prepared.
    this.resetSession().then(
      () => this.emit('connect'),
      (error: Error) => this.destroy(error),
    );
    return this;
  }

  setNoDelay(): this {
    return this;
  }

  setKeepAlive(): this {
    return this;
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }

  override _read(): void {}

  override _writev(chunks: { chunk: Buffer }[], done: (error?: Error) => void): void {
    this.unsent = Buffer.concat([this.unsent, ...chunks.map(({ chunk }) => chunk)]);
    // PGlite runs on this thread: yield, so that timers and HTTP get a turn between queries.
    setImmediate(() => void this.execute().then(() => done(), done));
  }

  private async resetSession(): Promise<void> {
    if (this.db.isInTransaction()) await this.db.exec('ROLLBACK');
    await this.db.exec('DEALLOCATE ALL');
  }

  private async execute(): Promise<void> {
    const messages = this.takeWholeMessages();
    if (messages.length === 0 || this.destroyed) return;
    if (messages[0] === TERMINATE) return void this.push(null);
    const replies: Buffer[] = [];
    await this.db.execProtocolRawStream(messages, {
      onRawData: (data) => replies.push(Buffer.from(data)),
    });
    if (replies.length > 0) this.push(Buffer.concat(replies));
  }

  private takeWholeMessages(): Buffer {
    // Every message but the start-up packet has a type byte before its length.
    const lengthAt = this.greeted ? 1 : 0;
    let end = 0;
    while (end + lengthAt + 4 <= this.unsent.length) {
      const next = end + lengthAt + this.unsent.readInt32BE(end + lengthAt);
      if (next > this.unsent.length) break;
      end = next;
    }
    this.greeted ||= end > 0;
    const whole = this.unsent.subarray(0, end);
    this.unsent = this.unsent.subarray(end);
    return whole;
  }
}
