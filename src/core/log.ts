import { Injectable } from '@nestjs/common';
import { pino, type Logger } from 'pino';
import pretty from 'pino-pretty';
import { isUnavailable, Problem, ProjectDeleted } from '../protocol/problem.js';
import { Settings } from './settings.js';

/** JSON lines, or readable lines on a terminal. Never pass it a message's text or a secret. */
@Injectable()
export class Log {
  readonly to: Logger;

  constructor(settings: Settings) {
    const options = { level: settings.logLevel, timestamp: pino.stdTimeFunctions.isoTime };
    // Not pino's own stream: on a full disk that throws, and at exit it retries for ever.
    this.to = process.stdout.isTTY
      ? pino(options, pretty({ ignore: 'pid,hostname', singleLine: true, sync: true }))
      : pino(options, process.stdout);
  }

  /** Logs only the code and stack: a driver's error also carries the statement's values. */
  failure(what: string, error: unknown): void {
    const { code, stack } = error as NodeJS.ErrnoException;
    this.to.error({ code, stack }, what);
  }

  /** What to answer for an error. One that is no refusal is a fault of ours, and is logged. */
  asProblem(what: string, error: unknown): Problem {
    if (error instanceof Problem) return error;
    if ((error as NodeJS.ErrnoException).code === 'ECONNRESET')
      return new Problem('invalid_request', 'The request was cut off.');
    this.failure(`${what} failed`, error);
    return new Problem('internal_error', 'The service failed to handle this call.', {
      hint: 'Its log has the cause; please report it.',
    });
  }

  /** Runs periodic work. An outage is logged once by the database, not by every tick. */
  async background(what: string, work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
    } catch (error) {
      const isExpected = isUnavailable(error) || error instanceof ProjectDeleted;
      if (!isExpected) this.failure(`${what} failed`, error);
    }
  }
}
