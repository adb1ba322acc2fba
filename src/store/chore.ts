import type { Log } from '../core/log.js';

/** A scheduler's work. It runs once at a time in each project, so a locked one holds up no other. */
export class Chore {
  private readonly busy = new Set<number | 'all'>();

  constructor(
    private readonly what: string,
    private readonly log: Log,
  ) {}

  isBusy(projectId: number): boolean {
    return this.busy.has(projectId);
  }

  /** Does nothing if the last run there is not over. `all` is for the look across projects. */
  async run(projectId: number | 'all', work: () => Promise<unknown>): Promise<void> {
    if (this.busy.has(projectId)) return;
    this.busy.add(projectId);
    await this.log.background(this.what, work);
    this.busy.delete(projectId);
  }
}
