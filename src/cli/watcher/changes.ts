import type { Report } from '../../changes/changes.answers.js';
import { quoted } from '../../common/plain-text.js';
import { isAnothersReport, Reporter } from '../changes/reporter.js';
import type { Snapshot } from '../changes/survey.js';
import { checkoutWithRoot } from '../checkout/checkout.js';
import { settingFaults } from '../checkout/setting-faults.js';
import { readSettings } from '../checkout/settings.js';
import { isWorking } from '../session/session.state.js';
import { keepOthersChanges, neighboursOf, type OthersChanges } from '../session/sessions.js';
import { isWithin } from '../system/clock.js';
import { Overwrites } from './overwrites.js';
import { callsIn, remark, type Watched } from './watched.js';

/** Files are read after each hook, and this often without one, for what other programs change. */
const [WHILE_WORKING_MS, AT_PROMPT_MS] = [5000, 20_000];
const OTHERS_MS = 3000;
/** After a look it rests this many times as long, so that a large checkout is not read without pause. */
const REST = 4;
const LONGEST_REST_MS = 30_000;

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
}

/** Reports the session's checkouts, and compares them again when another's report changes. */
export class ChangesJob {
  /** By their roots. */
  private followed = new Map<string, Followed>();
  /** The last hook whose work has been looked at. */
  private seenHookAt = 0;
  private lookedAt?: number;
  private askedAt?: number;
  /** The last look at the files: when it ended, how long it took, and the rest that follows it. */
  private lastLook = { at: 0, ms: 0, restMs: 0 };

  async run(watched: Watched, { isLast = false } = {}): Promise<void> {
    const { actor, session } = watched;
    const [now, hookAt] = [Date.now(), session.lastHookAt];
    const pause = isWorking(session, now) ? WHILE_WORKING_MS : AT_PROMPT_MS;
    const isDue = (): boolean =>
      isLast || hookAt !== this.seenHookAt || !isWithin(pause, this.lookedAt, now);
    if (!isLast && isWithin(this.lastLook.restMs, this.lastLook.at)) return;
    if (!isDue() && isWithin(OTHERS_MS, this.askedAt)) return;
    this.askedAt = now;

    this.follow(watched);
    for (const { reporter } of this.followed.values())
      if (await reporter.readOthers()) this.lookedAt = undefined;
    if (!isDue()) return;

    for (const fault of settingFaults(session.project)) remark(actor, fault);
    if (!this.followed.has(session.project.root!)) keepOthersChanges(session.id, []);
    const settings = readSettings(session.project);
    const looks = this.restingAfter(() =>
      [...this.followed].map(([root, each]) => {
        return [root, each, each.reporter.survey.snapshot(settings)] as const;
      }),
    );
    for (const [root, followed, snapshot] of looks)
      if (snapshot) await this.tell(watched, root, followed, snapshot);
    [this.seenHookAt, this.lookedAt] = [hookAt, now];
  }

  /** It goes by the shorter of the last two looks, as the machine may have slept during one. */
  private restingAfter<T>(look: () => T): T {
    const begun = performance.now();
    const seen = look();
    const ms = performance.now() - begun;
    const restMs = Math.min(REST * Math.min(ms, this.lastLook.ms), LONGEST_REST_MS);
    this.lastLook = { at: Date.now(), ms, restMs };
    return seen;
  }

  /** The agent may move to another worktree, and any may be deleted. */
  private follow({ session: { project, worktrees } }: Watched): void {
    const isOn = project.root && readSettings(project).report_changes;
    const roots = isOn ? [project.root!, ...worktrees] : [];
    this.followed = new Map(
      roots.flatMap((root): [string, Followed][] => {
        const checkout = checkoutWithRoot(root);
        if (!checkout) return [];
        const begin = (): Followed => ({
          reporter: new Reporter(checkout, project.name, callsIn(project)),
          overwrites: new Overwrites(root),
        });
        return [[root, this.followed.get(root) ?? begin()]];
      }),
    );
  }

  private async tell(
    watched: Watched,
    root: string,
    { reporter, overwrites }: Followed,
    snapshot: Snapshot,
  ): Promise<void> {
    const { actor, session } = watched;
    if (snapshot.caveat) remark(actor, snapshot.caveat);
    await reporter.report(snapshot, session.name).catch((error: unknown) => {
      if (!isAnothersReport(error)) throw error;
      // In a shared checkout one session's watcher reports for all.
      const text = `conflicts are not foreseen. ${error.message} ${error.hint}`;
      if (neighboursOf(session).length === 0) remark(actor, text);
    });
    await overwrites.check(watched, snapshot, reporter.others);
    if (root === session.project.root)
      keepOthersChanges(session.id, changedElsewhere(reporter.others, snapshot));
  }
}
