import { hostname } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import type { InputOf } from '../../api/contract.js';
import type { FileChange, Report, Unattended } from '../../changes/changes.answers.js';
import { LIMITS } from '../../protocol/limits.js';
import { isOnTarget, workOf, type WorkPlace } from '../../protocol/place.js';
import { ensureId } from '../checkout/checkout-id.js';
import { branchOf, type Checkout, checkoutsOf } from '../checkout/checkout.js';
import { isWithin } from '../system/clock.js';
import { isRefusal, type Refusal } from '../system/failure.js';
import { compare } from './comparison.js';
import { tasksIn } from './landed-tasks.js';
import { workLeftOf } from './left-work.js';
import { isNews, type PeerFindings, verdictsOn } from './news.rules.js';
import type { Refs } from './refs.js';
import { Repository } from './repository.js';
import type { StandingReports } from './standing-reports.js';
import { type Snapshot, Survey, type Surveying } from './survey.js';

/** A report that has not changed is sent again this often, so that it does not expire. */
const REPEAT_MS = 3_600_000;

/** With more, no commit is worth pointing at. */
const MOST_UNCOMMITTED = 100;

/** Whether a call was refused because the token is bound to an agent whose report this is not. */
export const isAnothersReport = (error: unknown): error is Refusal =>
  isRefusal(error, 'forbidden') && error.problem.errors?.[0]?.field === 'checkout';

/** For `.catch`. */
function ignoreAnothersReport(error: unknown): undefined {
  if (!isAnothersReport(error)) throw error;
}

const keyOfReport = (place: WorkPlace): string => JSON.stringify(workOf(place));

interface Sent {
  own: unknown;
  version: string;
  at: number;
  /** By the work that each is about. */
  verdicts: Map<string, PeerFindings>;
}

/** Keeps the service's reports of one checkout up to date: of its branch, and of those that it has set aside. */
export class Reporter {
  readonly survey: Survey;
  private readonly sent = new Map<string, Sent>();

  constructor(
    readonly checkout: Checkout,
    projectName: string,
    private readonly reports: StandingReports,
  ) {
    this.survey = new Survey(new Repository(checkout, projectName));
  }

  get place(): Pick<Report, 'host' | 'checkout' | 'checkout_id'> & { clone?: string } {
    const { root, gitDir, commonDir } = this.checkout;
    return {
      host: hostname(),
      checkout: root,
      checkout_id: ensureId(gitDir),
      clone: ensureId(commonDir),
    };
  }

  snapshot(settings: Surveying): Snapshot | undefined {
    return this.survey.snapshot({ ...settings, reports: this.reports.all });
  }

  /** The reports of other work than this branch. */
  othersThan({ branch, refs }: Snapshot, place = this.place, isSetAside = false): Report[] {
    const key = keyOfReport({ ...place, branch });
    const tracksIt = refs.at(`refs/heads/${branch}`)?.upstream === `refs/remotes/origin/${branch}`;
    return this.reports.all.filter((other) => {
      // A report with this branch's name is an earlier state of the same work if either one is set aside, and so
      // is not compared.
      const isSame =
        other.branch === branch &&
        (isSetAside || (other.set_aside && tracksIt)) &&
        !isOnTarget(branch, other.target);
      return keyOfReport(other) !== key && !isSame;
    });
  }

  /** Without `agent_name` it is a person's; an `unattended` one keeps its author. */
  async report(
    snapshot: Snapshot,
    settings: Surveying,
    by: { agent_name?: string; unattended?: 'worktree' },
  ): Promise<void> {
    const { place } = this;
    const left = this.reports.all.filter(
      ({ checkout_id, branch }) =>
        checkout_id && checkout_id === place.checkout_id && branch !== snapshot.branch,
    );
    await this.setAside(left, snapshot.refs, settings);
    await this.send(snapshot, { ...place, ...by });
  }

  /** Reports what is committed on branches that their checkouts have left, or that nothing is. */
  async setAside(left: Report[], refs: Refs, settings: Surveying): Promise<void> {
    if (left.length === 0) return;
    const checkedOut = new Set(checkoutsOf(this.checkout).map(branchOf));
    let hasSent = false;
    for (const report of left.filter(({ branch }) => !branch || !checkedOut.has(branch))) {
      const work = workLeftOf(report, this.survey, refs, checkedOut, {
        ...settings,
        reports: this.reports.all,
      });
      hasSent = (await this.replace(report, work).catch(ignoreAnothersReport)) || hasSent;
    }
    if (hasSent) await this.reports.read();
  }

  /** Work that has another name now keeps its author. */
  private async replace(report: Report, work: Snapshot | undefined): Promise<boolean> {
    const { agent_name, host, checkout, checkout_id, clone, branch, target, base } = report;
    const place = {
      host,
      checkout,
      checkout_id,
      clone: clone ?? undefined,
      unattended: 'branch' as const,
    };
    if (work?.branch === branch) return this.send(work, place);
    await this.reports.call('report_changes', { ...place, branch, target, base, files: [] });
    if (!work) return true;
    await this.reports.read();
    await this.send(work, { ...place, agent_name: agent_name ?? undefined });
    return true;
  }

  /** Sends the snapshot and what comparing it shows, unless the service knows all that. Gives whether it did. */
  private async send(
    snapshot: Snapshot,
    from: Reporter['place'] & { agent_name?: string; unattended?: Unattended },
  ): Promise<boolean> {
    const { branch, target, base } = snapshot;
    const [key, others] = [
      keyOfReport({ ...from, branch }),
      this.othersThan(snapshot, from, from.unattended === 'branch'),
    ];
    const comparison = compare(this.survey.history, snapshot, others);
    const { files, truncated, collisions } = comparison;
    if (
      from.unattended &&
      files.length === 0 &&
      !this.reports.all.some((each) => keyOfReport(each) === key)
    )
      return false;
    const report = {
      ...from,
      branch,
      target: target.name,
      base,
      ...this.commitsOf(snapshot, files),
      files,
      truncated,
    };
    const own = [report, collisions.filter(({ other }) => !other)];
    const verdicts = new Map(
      verdictsOn(others, comparison).map((each, at) => [keyOfReport(others[at]!), each]),
    );

    const last = this.sent.get(key);
    const isKnown =
      last &&
      isDeepStrictEqual(own, last.own) &&
      (from.unattended || isWithin(REPEAT_MS, last.at)) &&
      ![...verdicts].some(([work, verdict]) =>
        isNews(verdict, last.verdicts.get(work), last.version),
      );
    if (isKnown) {
      last.verdicts = verdicts;
      return false;
    }
    const landed = others.filter(({ version }) => comparison.landed.includes(version));
    await this.reports.sawLanded(tasksIn(landed, this.reports.unlanded), target.tip);
    const compared = others.map(({ version }) => version);
    const { version } = await this.reports.call('report_changes', {
      ...report,
      ...comparison,
      compared,
    });
    this.sent.set(key, { own, version, at: Date.now(), verdicts });
    return true;
  }

  /** Which commits the changes are in, so that another agent can be told how to see them. */
  private commitsOf(
    { refs, head, base, commits, formerly }: Snapshot,
    files: FileChange[],
  ): Pick<InputOf<'report_changes'>, 'commits' | 'formerly' | 'head' | 'pushed' | 'uncommitted'> {
    if (commits.length === 0 || files.length === 0) return {};
    const committed = new Map(
      this.survey.history.listing(base, head)?.map(({ path, result }) => [path, result]),
    );
    const uncommitted = files
      .filter(({ path, result }) => committed.get(path) !== result)
      .map(({ path, renamed_to = path }) => renamed_to);
    const pushed = refs.branches.some(
      ({ name, tip, isRemote }) => isRemote && tip === head && name.startsWith('origin/'),
    );
    const where = uncommitted.length <= MOST_UNCOMMITTED && { head, pushed, uncommitted };
    return { commits: commits.slice(0, LIMITS.reportCommits), formerly, ...where };
  }
}
