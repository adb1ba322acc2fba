import type { IncomingMessage, ServerResponse } from 'node:http';
import { PassThrough } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import readRawBody, { type RawBodyError } from 'raw-body';
import { LIMITS } from '../../protocol/limits.js';
import { Problem, unavailable } from '../../protocol/problem.js';

/** A sender is dropped when it sends nothing for the first, or its JSON takes the second. */
const SECONDS = { stalled: 15, whole: 120 };
/** For the bodies of all calls that are not answered yet. A small one always gets in. */
const KEPT_BYTES = 64 * 1024 * 1024;
const SMALL_BYTES = 16 * 1024;

const tooLarge = (): Problem =>
  new Problem('too_large', `The request is over ${LIMITS.requestBytes} bytes.`, {
    hint: 'Put long text in a file in the repository, and send its path.',
  });

const cutOff = (): Problem => new Problem('invalid_request', 'The request was cut off.');

const tooSlow = (): Problem =>
  new Problem('request_timeout', 'The body of the request stopped arriving. Nothing was done.', {
    hint: 'Check that Content-Length is the length of the body in bytes, and send it again.',
  });

/** A body that is still arriving. */
interface Arriving {
  bytes: number;
  silentSeconds: number;
  secondsLeft: number;
  drop(reason: Error): void;
}

/** Reads requests' bodies, so that no sender can keep memory or a connection for ever. */
@Injectable()
export class RequestBodies {
  /** Oldest first. */
  private readonly arriving = new Set<Arriving>();
  private keptBytes = 0;

  /** A whole body. It counts as kept until the call is answered. */
  async read(request: IncomingMessage, response: ServerResponse): Promise<Buffer> {
    const forget = (): void => {
      this.keptBytes -= body.bytes;
      body.bytes = 0;
    };
    const body = this.follow(request, SECONDS.whole, (reason) => {
      forget();
      // Makes the reader let go of what it has, and leaves the connection open for the answer.
      request.emit('error', reason);
    });
    response.once('close', forget);
    request.on('data', ({ length }: Buffer) => {
      if (!this.arriving.has(body)) return;
      body.bytes += length;
      this.keptBytes += length;
      if (this.keptBytes > KEPT_BYTES) this.makeRoom();
    });
    try {
      const length = request.headers['content-length'];
      return await readRawBody(request, { length, limit: LIMITS.requestBytes });
    } catch (error) {
      body.drop(error as Error);
      request.resume();
      if (error instanceof Problem) throw error;
      throw (error as RawBodyError).status === 413 ? tooLarge() : cutOff();
    }
  }

  /** A body of any length, which may take any time as long as it keeps coming. */
  async *stream(request: IncomingMessage): AsyncGenerator<Buffer> {
    const chunks = request.pipe(new PassThrough());
    this.follow(request, Infinity, (reason) => chunks.destroy(reason));
    yield* chunks;
  }

  /** Counts ticks and not time, so that a pause of this process is not held against a sender. */
  @Interval(1000)
  dropStalled(): void {
    for (const body of this.arriving)
      if (++body.silentSeconds > SECONDS.stalled || --body.secondsLeft < 0) body.drop(tooSlow());
  }

  private follow(request: IncomingMessage, secondsLeft: number, fail: Arriving['drop']): Arriving {
    const drop = (reason: Error): void => void (this.arriving.delete(body) && fail(reason));
    const body = { bytes: 0, silentSeconds: 0, secondsLeft, drop };
    this.arriving.add(body);
    request
      .on('data', () => (body.silentSeconds = 0))
      .on('end', () => this.arriving.delete(body))
      .on('error', drop);
    return body;
  }

  /** The oldest go first: refusing the newest would let stalled senders shut everyone out. */
  private makeRoom(): void {
    for (const body of this.arriving) {
      if (this.keptBytes <= KEPT_BYTES) return;
      if (body.bytes > SMALL_BYTES)
        body.drop(unavailable('Too many large requests are under way on this instance.'));
    }
  }
}
