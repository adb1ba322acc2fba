import { entry } from '../common/collections.js';
import { unavailable } from '../protocol/problem.js';
import type { CommandResult } from './batch.js';
import type { Command } from './command.js';

const MiB = 1024 * 1024;

/** One project may fill only part of the queue, so that its flood does not shed the others. */
export const QUEUE_LIMITS = {
  commands: 5000,
  commandsPerProject: 2000,
  bytes: 64 * MiB,
  bytesPerProject: 48 * MiB,
};
const BATCH_LIMITS = { commands: 256, bytes: 2 * MiB };

export interface Job {
  command: Command;
  settle(result: CommandResult): void;
}

/** The commands that wait for their project's next transaction. */
export class WriteQueue {
  private readonly lines = new Map<number, { jobs: Job[]; bytes: number }>();
  private bytes = 0;
  /** Commands accepted and not yet answered. */
  depth = 0;

  requireRoom(projectId: number): void {
    const full =
      this.depth >= QUEUE_LIMITS.commands ||
      this.bytes >= QUEUE_LIMITS.bytes ||
      this.waiting(projectId) >= QUEUE_LIMITS.commandsPerProject ||
      (this.lines.get(projectId)?.bytes ?? 0) >= QUEUE_LIMITS.bytesPerProject;
    if (full) throw unavailable('Too many writes are waiting on this instance.');
  }

  add<T>(projectId: number, command: Command<T>): Promise<T> {
    const { bytes = 0 } = command;
    return new Promise((resolve, reject) => {
      this.requireRoom(projectId);
      const line = entry(this.lines, projectId, () => ({ jobs: [] as Job[], bytes: 0 }));
      const count = (sign: 1 | -1): void => {
        this.depth += sign;
        this.bytes += sign * bytes;
        line.bytes += sign * bytes;
      };
      const settle = (result: CommandResult): void => {
        count(-1);
        if ('answer' in result) resolve(result.answer as T);
        else reject(result.refusal);
      };
      count(1);
      line.jobs.push({ command, settle });
    });
  }

  waiting(projectId: number): number {
    return this.lines.get(projectId)?.jobs.length ?? 0;
  }

  /** The oldest jobs that fit in a batch. They stay queued until `settle` answers them. */
  peekBatch(projectId: number, most: number): Job[] {
    const batch: Job[] = [];
    let bytes = 0;
    for (const job of this.lines.get(projectId)?.jobs ?? []) {
      if (batch.length >= Math.min(most, BATCH_LIMITS.commands) || bytes >= BATCH_LIMITS.bytes)
        break;
      batch.push(job);
      bytes += job.command.bytes ?? 0;
    }
    return batch;
  }

  /** Answers the oldest jobs, one for each result. */
  settle(projectId: number, results: CommandResult[]): void {
    const line = this.lines.get(projectId)?.jobs ?? [];
    line.splice(0, results.length).forEach((job, index) => job.settle(results[index]!));
    if (line.length === 0) this.lines.delete(projectId);
  }

  refuse(projectId: number, count: number, refusal: unknown): void {
    this.settle(projectId, Array<CommandResult>(count).fill({ refusal: refusal as Error }));
  }
}
