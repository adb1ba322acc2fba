import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Report } from '../../changes/changes.answers.js';
import { LIMITS } from '../../protocol/limits.js';
import { storedId, worktreeIds } from '../checkout/checkout-id.js';
import { type Checkout, checkoutsOf } from '../checkout/checkout.js';
import { committedName } from '../checkout/project.js';
import { readSettings } from '../checkout/settings.js';
import { isWithin } from '../system/clock.js';
import { statOf } from '../system/disk.js';
import { Failure, isUnreachable } from '../system/failure.js';
import { landedAmong } from './landed-tasks.js';
import { Reporter } from './reporter.js';
import type { StandingReports } from './standing-reports.js';
import type { Snapshot } from './survey.js';

const isInUse = ({ gitDir }: Checkout): boolean =>
  ['index', 'HEAD'].some((name) =>
    isWithin(LIMITS.reportDays * 86_400_000, statOf(join(gitDir, name))?.mtimeMs),
  );

/** Reports the rest of a clone: the worktrees in which no session works, the branches of those that were deleted, and the tasks that have landed. */
export class UnattendedWork {
  private reporters = new Map<string, Reporter>();

  constructor(
    private readonly projectName: string,
    private readonly reports: StandingReports,
  ) {}

  /** `attended` has the roots that sessions report. */
  async report(own: Reporter, snapshot: Snapshot, attended: string[]): Promise<void> {
    const { refs, target } = snapshot;
    await this.reports.sawLanded(
      landedAmong(own.survey, snapshot, this.reports.unlanded),
      target.tip,
    );
    const checkouts = checkoutsOf(own.checkout);
    await own.setAside(this.orphans(own, checkouts), refs, readSettings(own.checkout));
    const unattended = checkouts.filter(
      (each) => each.root !== own.checkout.root && !attended.includes(each.root) && isInUse(each),
    );
    this.reporters = new Map(
      unattended.map((each) => [
        each.root,
        this.reporters.get(each.root) ?? new Reporter(each, this.projectName, this.reports),
      ]),
    );
    for (const reporter of this.reporters.values())
      await this.reportOne(reporter, own.checkout).catch((error: unknown) => {
        // What is wrong in a worktree is for whoever works there to hear.
        if (!(error instanceof Failure) || isUnreachable(error)) throw error;
      });
  }

  private async reportOne(reporter: Reporter, own: Checkout): Promise<void> {
    const settings = readSettings(reporter.checkout);
    if (!settings.report_changes || committedName(reporter.checkout) !== committedName(own)) return;
    const snapshot = reporter.snapshot(settings);
    if (snapshot) await reporter.report(snapshot, settings, { unattended: 'worktree' });
  }

  /** A worktree that another container has made is out of sight here, and yet not deleted. */
  private orphans(own: Reporter, checkouts: Checkout[]): Report[] {
    const { clone } = own.place;
    const present = checkouts.map(({ gitDir }) => storedId(gitDir));
    const known = [clone, ...worktreeIds(own.checkout.commonDir)];
    return this.reports.all.filter(
      ({ clone: its, checkout_id, host }) =>
        checkout_id &&
        its === clone &&
        !present.includes(checkout_id) &&
        (host === hostname() || !known.includes(checkout_id)),
    );
  }
}
