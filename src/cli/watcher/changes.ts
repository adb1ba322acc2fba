import type { Report } from '../../changes/changes.answers.js';
import { Reporter } from '../changes/reporter.js';
import type { Snapshot } from '../changes/survey.js';
import { noteOthersChanges, type ChangedElsewhere } from '../identity/others-changes.js';
import { leaveRemarkOnce } from '../identity/remarks.js';
import { quoted } from '../output/text.js';
import { findCheckout } from '../workspace/checkout.js';
import type { Project } from '../workspace/project.js';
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

/** Reports the session's checkout, and compares it again when another's report changes. */
export class ChangesJob {
  private current?: { root: string; reporter: Reporter; overwrites: Overwrites };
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
    const current = this.follow(facts.project);
    const haveOthersChanged = await current?.reporter.readOthers();
    if (haveOthersChanged) this.dueAt = 0;
    else if (!isDue) return;
    for (const fault of settingFaults(facts.project))
      leaveRemarkOnce(actor.session, `agent-mail: ${fault}`);
    if (current) await this.look(watched);
    else noteOthersChanges(actor.session, []);
    this.seenHookAt = hookAt;
    this.dueAt = now + (turn.isWorking ? WHILE_WORKING_MS : AT_PROMPT_MS);
  }

  /** The agent may move to another worktree, or its own be deleted. */
  private follow(project: Project): typeof this.current {
    const checkout = project.root ? findCheckout(project.root) : undefined;
    if (!checkout || checkout.root !== project.root || !readSettings(project).report_changes)
      this.current = undefined;
    else if (this.current?.root !== checkout.root) {
      const reporter = new Reporter(checkout, project.name, callsIn(project));
      this.current = { root: checkout.root, reporter, overwrites: new Overwrites() };
    }
    return this.current;
  }

  private async look(watched: Watched): Promise<void> {
    const { actor, turn, facts } = watched;
    const { reporter, overwrites } = this.current!;
    const [runs, begun] = [turn.toolRuns(), Date.now()];
    const snapshot = reporter.survey.snapshot(readSettings(facts.project));
    this.restsUntil = Date.now() + REST * (Date.now() - begun);
    if (!snapshot) return;
    if (snapshot.caveat) leaveRemarkOnce(actor.session, `agent-mail: ${snapshot.caveat}`);
    await reporter.report(snapshot, facts.name);
    await overwrites.check(watched, snapshot, runs, reporter.others);
    noteOthersChanges(actor.session, changedElsewhere(reporter.others, snapshot));
    turn.forgetOldRuns();
  }
}
