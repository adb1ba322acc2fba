import { entry } from '../core/collections.js';
import { unavailable } from '../core/problem.js';
import type { Command, Outcome } from './batch.js';

const MiB = 1024 * 1024;

/** One project may fill only part of the queue, so that its flood does not shed the others. */
export const QUEUE_LIMITS = { commands: 5000, commandsPerProject: 2000, bytes: 48 * MiB };
const BATCH_LIMITS = { commands: 256, bytes: 2 * MiB };

export interface Job {
  command: Command;
  settle(outcome: Outcome): void;
}

/** The commands that wait for their project's next transaction. */
export class WriteQueue {
  private readonly lines = new Map<number, Job[]>();
  private bytes = 0;
  /** Commands accepted and not yet answered. */
  depth = 0;

  add<T>(projectId: number, command: Command<T>): Promise<T> {
    const { bytes = 0 } = command;
    const full =
      this.depth >= QUEUE_LIMITS.commands ||
      this.waiting(projectId) >= QUEUE_LIMITS.commandsPerProject ||
      this.bytes + bytes > QUEUE_LIMITS.bytes;
    if (full) return Promise.reject(unavailable('Too many writes are waiting on this instance.'));
    this.depth++;
    this.bytes += bytes;
    return new Promise((resolve, reject) => {
      const settle = (outcome: Outcome): void => {
        this.depth--;
        this.bytes -= bytes;
        if ('answer' in outcome) resolve(outcome.answer as T);
        else reject(outcome.refusal);
      };
      entry(this.lines, projectId, () => []).push({ command, settle });
    });
  }

  waiting(projectId: number): number {
    return this.lines.get(projectId)?.length ?? 0;
  }

  /** The oldest jobs that fit in a batch. They stay queued until `settle` answers them. */
  peekBatch(projectId: number, most: number): Job[] {
    const batch: Job[] = [];
    let bytes = 0;
    for (const job of this.lines.get(projectId) ?? []) {
      if (batch.length >= Math.min(most, BATCH_LIMITS.commands) || bytes >= BATCH_LIMITS.bytes)
        break;
      batch.push(job);
      bytes += job.command.bytes ?? 0;
    }
    return batch;
  }

  /** Answers the oldest jobs, one for each outcome. */
  settle(projectId: number, outcomes: Outcome[]): void {
    const line = this.lines.get(projectId) ?? [];
    line.splice(0, outcomes.length).forEach((job, index) => job.settle(outcomes[index]!));
    if (line.length === 0) this.lines.delete(projectId);
  }

  refuse(projectId: number, count: number, refusal: unknown): void {
    this.settle(projectId, Array<Outcome>(count).fill({ refusal: refusal as Error }));
  }
}
