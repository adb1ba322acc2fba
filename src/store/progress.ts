import { Injectable } from '@nestjs/common';
import { Log } from '../core/log.js';
import type { Warning } from '../core/shapes.js';

const LOGGED_EVERY_MS = 5000;

/** Says how far the work has come. Health is public, so it must not name the project. */
export type OnProgress = (detail: string) => void;

/** This instance's long work, which the log and health tell of. */
@Injectable()
export class Progress {
  private readonly running = new Set<Warning>();

  constructor(private readonly log: Log) {}

  get warnings(): Warning[] {
    return [...this.running];
  }

  async of<T>(
    code: 'redacting' | 'deleting',
    work: (report: OnProgress) => Promise<T>,
  ): Promise<T> {
    const state = { code, detail: '' };
    const timer = setInterval(() => this.log.to.info({ code }, state.detail), LOGGED_EVERY_MS);
    try {
      return await work((detail) => this.running.add(Object.assign(state, { detail })));
    } finally {
      clearInterval(timer);
      this.running.delete(state);
    }
  }
}
