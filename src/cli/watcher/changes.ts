import type { Report } from '../../changes/changes.answers.js';
import { quoted } from '../../common/plain-text.js';
import { isAnothersReport, Reporter } from '../changes/reporter.js';
import type { Snapshot } from '../changes/survey.js';
import { noteOthersChanges, type ChangedElsewhere } from '../identity/others-changes.js';
import { leaveRemarkOnce } from '../identity/remarks.js';
import { neighboursOf } from '../identity/sessions.js';
import { subagentsWorktrees } from '../identity/worktrees.js';
import { findCheckout } from '../workspace/checkout.js';
import { settingFaults } from '../workspace/setting-faults.js';
import { readSettings } from '../workspace/settings.js';
import { Overwrites } from './overwrites.js';
import { callsIn, type Watched } from './watched.js';

/** Files are read after each hook, and this often without one, for what other programs change. */
const [WHILE_WORKING_MS, AT_PROMPT_MS] = [5000, 20_000];
const OTHERS_MS = 3000;
/** After a look it rests this many times as long, so that a large checkout is not read without pause. */
const REST = 4;

function changedElsewhere(others: Report[], { files: own }: Snapshot): ChangedElsewhere[] {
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
  private dueAt = 0;
  private restsUntil = 0;
  private askedAt = 0;

  async run(watched: Watched, { isLast = false } = {}): Promise<void> {
    const { actor, turn, facts } = watched;
    const [now, hookAt] = [Date.now(), turn.lastHookAt];
    const isDue = isLast || hookAt !== this.seenHookAt || now >= this.dueAt;
    if (!isLast && (now < this.restsUntil || (!isDue && now - this.askedAt < OTHERS_MS))) return;
    this.askedAt = now;
    this.follow(watched);
    for (const { reporter } of this.followed.values())
      if (await reporter.readOthers()) this.dueAt = 0;
    if (!isDue && this.dueAt > 0) return;
    for (const fault of settingFaults(facts.project))
      leaveRemarkOnce(actor.session, `agent-mail: ${fault}`);
    if (!this.followed.has(facts.project.root!)) noteOthersChanges(actor.session, []);
    for (const [root, followed] of this.followed) await this.look(watched, root, followed);
    this.seenHookAt = hookAt;
    this.dueAt = now + (turn.isWorking ? WHILE_WORKING_MS : AT_PROMPT_MS);
  }

  /** The agent may move to another worktree, and any may be deleted. */
  private follow({ actor, facts: { project } }: Watched): void {
    const isOn = project.root && readSettings(project).report_changes;
    const roots = isOn ? [project.root!, ...subagentsWorktrees(actor.session)] : [];
    this.followed = new Map(
      roots.flatMap((root): [string, Followed][] => {
        const checkout = findCheckout(root);
        if (checkout?.root !== root) return [];
        const begin = (): Followed => ({
          reporter: new Reporter(checkout, project.name, callsIn(project)),
          overwrites: new Overwrites(root),
        });
        return [[root, this.followed.get(root) ?? begin()]];
      }),
    );
  }

  private async look(
    watched: Watched,
    root: string,
    { reporter, overwrites }: Followed,
  ): Promise<void> {
    const { actor, turn, facts } = watched;
    const [runs, begun] = [turn.toolRuns(), Date.now()];
    const snapshot = reporter.survey.snapshot(readSettings(facts.project));
    this.restsUntil = Math.max(this.restsUntil, Date.now()) + REST * (Date.now() - begun);
    if (!snapshot) return;
    if (snapshot.caveat) leaveRemarkOnce(actor.session, `agent-mail: ${snapshot.caveat}`);
    await reporter.report(snapshot, facts.name).catch((error: unknown) => {
      if (!isAnothersReport(error)) throw error;
      // In a shared checkout one session's watcher reports for all.
      const remark = `agent-mail: conflicts are not foreseen. ${error.message} ${error.hint}`;
      if (neighboursOf(facts).length === 0) leaveRemarkOnce(actor.session, remark);
    });
    await overwrites.check(watched, snapshot, runs, reporter.others);
    if (root === facts.project.root)
      noteOthersChanges(actor.session, changedElsewhere(reporter.others, snapshot));
    turn.forgetOldRuns();
  }
}
