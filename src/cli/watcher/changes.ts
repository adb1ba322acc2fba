import type { Report } from '../../changes/changes.answers.js';
import { quoted } from '../../common/plain-text.js';
import { isAnothersReport, Reporter } from '../changes/reporter.js';
import { pathsIn } from '../changes/repository.js';
import { StandingReports } from '../changes/standing-reports.js';
import type { Snapshot } from '../changes/survey.js';
import { UnattendedWork } from '../changes/unattended.js';
import { checkoutWithRoot } from '../checkout/checkout.js';
import type { Project } from '../checkout/project.js';
import { settingFaults } from '../checkout/setting-faults.js';
import { readSettings, type Settings } from '../checkout/settings.js';
import { isRunning } from '../session/background.js';
import { isWorking, type Session } from '../session/session.state.js';
import {
  keepOthersChanges,
  liveSessionsOf,
  neighboursOf,
  type OthersChanges,
  rootsOf,
} from '../session/sessions.js';
import { isWithin } from '../system/clock.js';
import { Overwrites } from './overwrites.js';
import { Pace } from './pace.js';
import { callsIn, remark, type Watched } from './watched.js';

/** Files are read after each hook, and this often without one, for what other programs change. */
const [WHILE_WORKING_MS, AT_PROMPT_MS] = [10_000, 20_000];
const OTHERS_MS = 3000;
/** A merge or a rebase that takes longer may have been forgotten. */
const LONGEST_UNSETTLED_MS = 10 * 60_000;
const UNSETTLED =
  'conflicts are not foreseen, as a merge, rebase or cherry-pick has long been under way in this checkout, or nothing is committed yet.';

function changedElsewhere(others: Report[], { files: own }: Snapshot): OthersChanges[] {
  const edited = new Set(own.map(({ path }) => path));
  return others.map(({ agent_name, branch, files }) => ({
    who: `${agent_name ?? 'a person'}${branch && ` (branch ${quoted(branch, 60)})`}`,
    paths: files.map(({ path }) => path).filter((path) => !edited.has(path)),
  }));
}

interface Followed {
  reporter: Reporter;
  overwrites: Overwrites;
  snapshot?: Snapshot;
  readAt: number;
}

/** Reports the session's checkouts, and compares them again when another's report of the same files changes. */
export class ChangesJob {
  /** By their roots. */
  private followed = new Map<string, Followed>();
  private readonly reports: StandingReports;
  private readonly unattended: UnattendedWork;
  private readonly pace = { own: new Pace(4), unattended: new Pace(10) };
  /** The last hook whose work has been looked at. */
  private seenHookAt = 0;
  private seenVersions = '';
  private seenNear = '';
  private lookedAt?: number;
  private askedAt?: number;

  constructor(private readonly project: Project) {
    this.reports = new StandingReports(callsIn(project));
    this.unattended = new UnattendedWork(project.name, this.reports);
  }

  async run(watched: Watched, { isLast = false } = {}): Promise<void> {
    const { actor, session } = watched;
    const [now, hookAt] = [Date.now(), session.lastHookAt];
    const pause = isWorking(session, now) ? WHILE_WORKING_MS : AT_PROMPT_MS;
    const isDue = isLast || hookAt !== this.seenHookAt || !isWithin(pause, this.lookedAt, now);
    if (!isLast && this.pace.own.isResting) return;
    if (!isDue && isWithin(OTHERS_MS, this.askedAt)) return;
    this.askedAt = now;

    const settings = readSettings(session.project);
    this.follow(watched, settings);
    if (this.followed.size > 0) await this.reports.read();
    const versions = this.reports.all.map(({ version }) => version).join();
    if (!isDue && versions === this.seenVersions) return;
    this.seenVersions = versions;
    // In a large team some report changes all the time, and reading the checkout for each would cost more than all else.
    if (!isDue && this.nearVersions() === this.seenNear) return this.noteOthers(session);

    for (const fault of settingFaults(session.project)) remark(actor, fault);
    await this.pace.own.run(() => {
      for (const each of this.followed.values()) each.snapshot = each.reporter.snapshot(settings);
    });
    const near = this.nearVersions();
    for (const each of this.followed.values()) await this.tell(watched, each, settings);
    this.noteOthers(session);
    [this.seenHookAt, this.seenNear, this.lookedAt] = [hookAt, near, now];
    if (!isLast) await this.reportTheRest(session);
  }

  /** The agent may move to another worktree, and any may be deleted. */
  private follow({ session }: Watched, { report_changes }: Settings): void {
    const roots = session.project.root && report_changes ? rootsOf([session]) : [];
    this.followed = new Map(
      roots.flatMap((root): [string, Followed][] => {
        const checkout = checkoutWithRoot(root);
        if (!checkout) return [];
        const begin = (): Followed => ({
          reporter: new Reporter(checkout, this.project.name, this.reports),
          overwrites: new Overwrites(root),
          readAt: Date.now(),
        });
        return [[root, this.followed.get(root) ?? begin()]];
      }),
    );
  }

  private async tell(watched: Watched, followed: Followed, settings: Settings): Promise<void> {
    const [{ actor, session }, { reporter, overwrites, snapshot }] = [watched, followed];
    if (!snapshot && !isWithin(LONGEST_UNSETTLED_MS, followed.readAt)) remark(actor, UNSETTLED);
    if (!snapshot) return;
    followed.readAt = Date.now();
    if (snapshot.caveat) remark(actor, snapshot.caveat);
    await reporter
      .report(snapshot, settings, { agent_name: session.name })
      .catch((error: unknown) => {
        if (!isAnothersReport(error)) throw error;
        // In a shared checkout one session's watcher reports for all.
        const text = `conflicts are not foreseen. ${error.message} ${error.hint}`;
        if (neighboursOf(session).length === 0) remark(actor, text);
      });
    await overwrites.check(watched, snapshot, reporter.othersThan(snapshot));
  }

  /** The versions of the reports that have a file in common with the checkouts. */
  private nearVersions(): string {
    const files = [...this.followed.values()].flatMap(({ snapshot }) => snapshot?.files ?? []);
    const own = new Set(pathsIn(files));
    return this.reports.all
      .filter((report) => pathsIn(report.files).some((path) => own.has(path)))
      .map(({ version }) => version)
      .join();
  }

  /** Leaves word for the hook before an edit. During a merge the last word stands. */
  private noteOthers({ id, project }: Session): void {
    const { reporter, snapshot } = this.followed.get(project.root!) ?? {};
    if (!reporter) keepOthersChanges(id, []);
    else if (snapshot)
      keepOthersChanges(id, changedElsewhere(reporter.othersThan(snapshot), snapshot));
  }

  /** Of the sessions in a clone, the first does this. */
  private async reportTheRest({ id, project }: Session): Promise<void> {
    const { reporter, snapshot } = this.followed.get(project.root!) ?? {};
    if (!reporter || !snapshot || this.pace.unattended.isResting) return;
    const sessions = liveSessionsOf(reporter.checkout).filter((each) => isRunning(each, 'watcher'));
    if (sessions[0]?.id === id)
      await this.pace.unattended.run(() =>
        this.unattended.report(reporter, snapshot, rootsOf(sessions)),
      );
  }
}
