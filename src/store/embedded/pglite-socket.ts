import { Duplex } from 'node:stream';
import type { Engine } from './engine.js';

const TERMINATE = 0x58;

/** An in-process socket from `pg` to PGlite. PGlite has one session: pool at most one of these. */
export class PgliteSocket extends Duplex {
  private unsent = Buffer.alloc(0);
  private greeted = false;

  constructor(private readonly request: Engine['request']) {
    super();
  }

  connect(): this {
    // The previous client may have gone in mid-transaction, and its statements are still prepared.
    this.request('reset').then(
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
    const messages = this.takeWholeMessages();
    if (messages[0] === TERMINATE) this.push(null);
    else if (messages.length > 0) {
      this.request(messages).then(
        (replies) => replies.length > 0 && this.push(replies),
        (error: Error) => this.destroy(error),
      );
    }
    done();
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
