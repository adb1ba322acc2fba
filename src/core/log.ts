import { Injectable } from '@nestjs/common';
import { pino, type Logger } from 'pino';
import pretty from 'pino-pretty';
import { isUnavailable } from './problem.js';
import { Settings } from './settings.js';

/** JSON lines, or readable lines on a terminal. Never pass it a message's text or a secret. */
@Injectable()
export class Log {
  readonly to: Logger;

  constructor(settings: Settings) {
    const options = { level: settings.logLevel, timestamp: pino.stdTimeFunctions.isoTime };
    this.to = process.stdout.isTTY
      ? pino(options, pretty({ ignore: 'pid,hostname', singleLine: true, sync: true }))
      : pino(options);
  }

  /** Logs only the code and stack: a driver's error also carries the statement's values. */
  failure(what: string, error: unknown): void {
    const { code, stack } = error as NodeJS.ErrnoException;
    this.to.error({ code, stack }, what);
  }

  /** Runs periodic work. An outage is logged once by the database, not by every tick. */
  async background(what: string, work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!isUnavailable(error)) this.failure(`${what} failed`, error);
    }
  }
}
