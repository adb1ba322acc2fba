import { existsSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import type { Caller } from '../../api/contract.js';
import type { Report } from '../../changes/changes.answers.js';
import { chunksOf } from '../../common/collections.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Checkout } from '../checkout/checkout.js';
import { isWithin } from '../system/clock.js';
import { isRefusal, type Refusal } from '../system/failure.js';
import { Repository } from './repository.js';
import { Survey, type Snapshot } from './survey.js';

/** A report that has not changed is sent again this often, so that it does not expire. */
const REPEAT_MS = 3_600_000;

/** Whether a call was refused because the token is bound to an agent whose report this is not. */
export const isAnothersReport = (error: unknown): error is Refusal =>
  isRefusal(error, 'forbidden') && error.problem.errors?.[0]?.field === 'checkout';

/** Keeps the service's report of one checkout up to date. */
export class Reporter {
  readonly survey: Survey;
  /** Those of the other checkouts, as last read. */
  others: Report[] = [];
  private readonly repository: Repository;
  private readonly place: { host: string; checkout: string };
  private readonly clone: string;
  private known = new Map<string, Report>();
  private sent?: { news: unknown; at: number };

  constructor(
    checkout: Checkout,
    projectName: string,
    private readonly call: Caller,
  ) {
    this.repository = new Repository(checkout, projectName);
    this.survey = new Survey(this.repository);
    this.place = { host: hostname(), checkout: checkout.root };
    const { dev, ino } = statSync(checkout.commonDir);
    this.clone = this.repository.hash([hostname(), checkout.commonDir, dev, ino].join());
  }

  /** Reads the reports that are new. True if the others' are not as they were. */
  async readOthers(): Promise<boolean> {
    const { versions } = await this.call('list_change_reports', {});
    const unread = versions.filter((version) => !this.known.has(version));
    for (const some of chunksOf(unread, LIMITS.reportsPerCall)) {
      const { reports } = await this.call('list_change_reports', { versions: some });
      for (const report of reports) this.known.set(report.version, report);
    }
    const standing = versions.flatMap((version) => this.known.get(version) ?? []);
    this.known = new Map(standing.map((report) => [report.version, report]));
    const before = this.others;
    this.others = standing.filter(
      ({ host, checkout }) => host !== this.place.host || checkout !== this.place.checkout,
    );
    return (
      this.others.length !== before.length || this.others.some((each, at) => each !== before[at])
    );
  }

  /** Sends the snapshot and what comparing it shows, unless the service knows all that. */
  async report(snapshot: Snapshot, agent_name: string | undefined): Promise<void> {
    await this.dropDeleted(snapshot, agent_name);
    const comparison = this.survey.compare(snapshot, this.others);
    const { branch, target, base } = snapshot;
    const own = { agent_name, branch, target: target.name, base, ...comparison };
    const paths = new Set(comparison.files.map(({ path }) => path));
    // The service takes no finding about a version that it no longer has.
    const met = this.others.filter(
      ({ version, files }) =>
        files.some(({ path }) => paths.has(path)) ||
        comparison.collisions.some(({ other }) => other?.version === version),
    );
    const news = [own, met.map(({ version }) => version)];
    if (isDeepStrictEqual(news, this.sent?.news) && isWithin(REPEAT_MS, this.sent?.at)) return;
    const compared = this.others.map(({ version }) => version);
    await this.call('report_changes', { ...this.place, clone: this.clone, ...own, compared });
    this.sent = { news, at: Date.now() };
  }

  /** A deleted worktree of this clone has no work left, unless another branch than this one keeps unmerged commits. */
  private async dropDeleted(
    { target, branch: own }: Snapshot,
    agent_name: string | undefined,
  ): Promise<void> {
    const hasCommits = (branch: string): boolean =>
      Boolean(
        this.repository.git('rev-list', '-1', `refs/heads/${branch}`, `^${target.tip}`, '--'),
      );
    const gone = this.others.filter(
      ({ clone, checkout, branch }) =>
        clone === this.clone && !existsSync(checkout) && (branch === own || !hasCommits(branch)),
    );
    for (const { host, checkout } of gone)
      await this.call('drop_changes', { agent_name, host, checkout }).catch((error: unknown) => {
        if (!isAnothersReport(error)) throw error;
      });
    this.others = this.others.filter((report) => !gone.includes(report));
  }
}
