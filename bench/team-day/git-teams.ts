// The teams without agent-mail. They share a list, which knows all that agent-mail's plan does and costs no time.
import { randomUUID } from 'node:crypto';

const CHECK = 'sh scripts/check.sh';
const PUSH = 'git push -q origin HEAD:main';

/** Gives whether the check passed. If not, the fault is mended. */
async function passes(work) {
  const { code, stdout } = await work.terminal.shell(CHECK);
  if (code !== 0) await work.mend(stdout);
  return code === 0;
}

const isPushed = async (work) => (await work.terminal.shell(PUSH)).code === 0;

async function landCarefully(work) {
  do await work.mergeTarget();
  while (!((await passes(work)) && (await isPushed(work))));
}

async function landHastily(work) {
  while (!(await passes(work))) await work.mergeTarget();
  do await work.mergeTarget();
  while (!(await isPushed(work)));
}

/**
 * An entry's `step` is the job that it needs next, or `landed`. Its `holder` is on that job, or is expected to be.
 * Work that has been finished and approved can be built on before it has landed.
 */
class GitTeam {
  constructor(day, land) {
    Object.assign(this, { day, land });
  }

  putUp(tasks) {
    this.entries = tasks.map((task) => ({ task, step: 'change' }));
    return Promise.resolve();
  }

  memberFor(agent) {
    return new Member(this, agent);
  }

  isReady({ task, step, holder, author }, name) {
    if (holder || step === 'landed') return false;
    if (step === 'review') return author !== name;
    return task?.after === undefined || /^land/.test(this.entries[task.after].step);
  }

  jobOf(entry) {
    const { task, step, branch, isSentBack, output } = entry;
    const before = step === 'change' ? this.entries[task.after] : undefined;
    const take = step === 'review' ? 'git switch --detach' : 'git merge --no-edit';
    const commands = [before?.branch, branch]
      .filter(Boolean)
      .map((name) => `${take} origin/${name}`);
    return { kind: step, entry, task, commands, isSentBack, output };
  }

  /** As CI on main would have it done. */
  mainFailed(output) {
    if (!this.entries.some(({ step }) => step === 'mend'))
      this.entries.push({ step: 'mend', output });
  }

  inHand() {
    return this.entries.filter(({ holder }) => holder).map((entry) => [entry, entry.holder]);
  }

  putBack(entry) {
    entry.holder = undefined;
  }
}

class Member {
  constructor(team, agent) {
    Object.assign(this, { team, agent });
  }

  /** After `/clear` or a resume, the list still shows the agent what is its own. */
  arrive() {
    this.agent.name ??= randomUUID();
  }

  forget(mishap) {
    if (mishap === 'crash') this.agent.name = undefined;
  }

  holds({ entry }) {
    return entry.holder === this.agent.name;
  }

  nextOfOwn() {
    const entry = this.team.entries.find(
      (each) => each.step === 'land' && this.holds({ entry: each }),
    );
    return entry && { kind: 'land', entry, branch: entry.branch };
  }

  async claim() {
    const [{ team }, { name, day }] = [this, this.agent];
    const entry =
      team.entries.find((each) => this.holds({ entry: each })) ??
      team.entries.find((each) => each.step === 'mend' && !each.holder) ??
      team.entries.find((each) => team.isReady(each, name));
    if (!entry) return day.pause(1);
    entry.holder = name;
    return team.jobOf(entry);
  }

  finish({ entry, task }, { branch, verdict }) {
    if (!verdict) Object.assign(entry, { branch, author: this.agent.name });
    entry.isSentBack ||= verdict === 'request_changes';
    entry.step =
      { approve: 'land', request_changes: 'change' }[verdict] ??
      (task.reviewing ? 'review' : 'land');
    entry.holder = entry.step === 'review' ? undefined : entry.author;
  }

  async land({ entry }) {
    await this.team.land(this.agent.work);
    Object.assign(entry, { step: 'landed', holder: undefined });
  }
}

export const carefulGit = (day) => new GitTeam(day, landCarefully);
export const hastyGit = (day) => new GitTeam(day, landHastily);
