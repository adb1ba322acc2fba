import type { Caller } from '../../api/contract.js';
import type { Report } from '../../changes/changes.answers.js';
import { chunksOf, partition } from '../../common/collections.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Unlanded } from '../../tasks/tasks.answers.js';

/** A copy of the project's reports, which reads only those that are new. */
export class StandingReports {
  all: Report[] = [];
  unlanded: Unlanded[] = [];

  constructor(readonly call: Caller) {}

  /** Gives those that have come or gone. */
  async read(): Promise<Report[]> {
    const { versions, unlanded } = await this.call('list_change_reports', {});
    this.unlanded = unlanded;
    const known = new Map(this.all.map((report) => [report.version, report]));
    const fresh: Report[] = [];
    for (const some of chunksOf(
      versions.filter((version) => !known.has(version)),
      LIMITS.reportsPerCall,
    ))
      fresh.push(...(await this.call('list_change_reports', { versions: some })).reports);
    const standing = new Set(versions);
    const [kept, gone] = partition([...known.values()], ({ version }) => standing.has(version));
    this.all = [...kept, ...fresh];
    return [...gone, ...fresh];
  }

  /** Says that this commit of the target has the work of these tasks. */
  async sawLanded(tasks: Unlanded[], landed_in: string): Promise<void> {
    if (tasks.length === 0) return;
    await this.call('report_landed', { tasks, landed_in });
    this.unlanded = this.unlanded.filter((task) => !tasks.includes(task));
  }
}
