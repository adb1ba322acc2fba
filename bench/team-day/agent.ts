import { editsOf, SECONDS } from './plan.js';
import { Terminal } from './terminal.js';
import { Work } from './work.js';

/**
 * The script of one seat's day. Its team gives it jobs, each of a kind: `change`, `review`, `land` or `mend`.
 * A job's `commands` bring the code that it builds on.
 */
export class Agent {
  constructor(day, seat, machine, root) {
    Object.assign(this, { day, seat });
    this.terminal = new Terminal(seat.client, machine, root, (text) => {
      day.heard.push({ seat, text, at: Date.now() });
      this.member.hear(text);
    });
    this.work = new Work(this);
    this.member = day.team.memberFor(this);
  }

  async arrive(how) {
    await this.terminal.open(how);
    await this.begin();
  }

  async begin() {
    await this.terminal.prompt('Work through the tasks, and land them.');
    await this.member.arrive();
  }

  async run() {
    for (;;) {
      let job = await this.member.nextOfOwn();
      if (!job) {
        await this.work.beginAfresh();
        job = await this.member.claim();
      }
      if (!job) continue;
      this.job = job;
      await this[job.kind](job);
      this.job = undefined;
    }
  }

  /** Gives whether the checkout now has the code that the job needs. */
  async bring({ commands }, needed = []) {
    await this.work.bring(commands);
    const isThere = this.work.has(needed);
    if (!isThere) this.day.begunWithout.push(this.job);
    return isThere;
  }

  async change(job) {
    const [{ work, member, day }, { task }] = [this, job];
    await this.bring(job, task.after === undefined ? [] : editsOf(day.tasks[task.after]));
    await work.change(task, job.isSentBack);
    if (await this.isLostAfter('edit', job)) return;
    await work.commit(`Change ${task.number}`, `git push -q origin ${work.branch}`);
    if (await this.isLostAfter('commit', job)) return;
    await member.finish(job, { branch: work.branch });
    await this.suffer('finish', task);
  }

  async review(job) {
    const { task } = job;
    await this.bring(job, task.edits);
    await this.day.pause(task.reviewing);
    const verdict = this.work.has(editsOf(task)) ? 'approve' : 'request_changes';
    await this.member.finish(job, { verdict });
  }

  async land(job) {
    await (job.branch ? this.work.goBackTo(job.branch) : this.bring(job));
    await this.member.land(job);
    this.work.noteLanded();
  }

  async mend(job) {
    await this.bring(job);
    await this.work.mend(job.output);
    await this.member.land(job);
  }

  /** It goes on only if it is told that the task is still its own. */
  async isLostAfter(moment, job) {
    return (await this.suffer(moment, job.task)) && !this.member.holds(job);
  }

  /** Gives whether this was the moment of the task's mishap. */
  async suffer(moment, task) {
    const [{ day, terminal, job }, { kind, after } = {}] = [this, task.mishap];
    if (after !== moment || day.mishaps.has(task)) return false;
    day.mishaps.add(task);
    this.job = undefined;
    this.member.forget(kind);
    if (kind === 'clear') {
      await terminal.clearContext();
      await this.begin();
    } else {
      await terminal.crash();
      await day.pause(SECONDS.restart);
      await this.arrive({ resumes: kind === 'crash and resume' });
    }
    this.job = job;
    return true;
  }
}
