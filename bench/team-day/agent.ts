import { sleep } from '../../test/support/processes.js';
import { FromList, ThroughMail } from './coordination.js';
import { Terminal } from './terminal.js';
import { Work } from './work.js';

const RESTART_MS = 15_000;

class Forgotten extends Error {}

/** The script of one seat's day. It notes in `day` what it did, and what it believed it had. */
export class Agent {
  constructor(day, seat, bench, root) {
    Object.assign(this, { day, seat });
    this.terminal = new Terminal(seat.client, bench, root, (text) => {
      day.heard.push({ seat, text, at: Date.now() });
      this.team.hear(text);
    });
    this.team = new (this.terminal.isWired ? ThroughMail : FromList)(this);
  }

  async run(tasksToPutUp) {
    const { day, team, terminal } = this;
    await terminal.open();
    await this.begin();
    await team.putUp(tasksToPutUp);
    while (!day.isOver) {
      const task = day.tasks[await team.claim()];
      if (task) await this.carryOut(task);
      if (this.seat.reserves) await team.readMail();
      if (!task?.idleAfter) continue;
      await this.idle(Date.now() + task.idleAfter * 1000);
      await terminal.prompt('Go on.');
    }
    await this.idle(Date.now() + RESTART_MS);
    await terminal.exit();
  }

  async begin() {
    await this.terminal.prompt('Work through the tasks.');
    await this.team.arrive();
  }

  async carryOut(task) {
    const work = new Work(this, task);
    const after = async (step) => {
      if (task.mishapAfter === step) await this.suffer(task);
      this.requireHeld(task);
    };
    try {
      await this.take(task);
      if (!(await work.begin())) {
        for (const edit of task.edits) await work.edit(edit);
        await after('edit');
        await this.writeToPeer(task);
        await work.test();
        await work.commit();
        await after('commit');
        await work.push();
        await after('push');
      }
      this.letGo();
      if (await this.team.finish(task, work.branch)) this.day.finish(task);
    } catch (error) {
      if (!(error instanceof Forgotten)) throw error;
      await this.team.tidy();
    }
  }

  async take(task) {
    const { day, seat } = this;
    const from = () => ({ seat, from: Date.now(), until: Infinity });
    day.claims.push({ task, ...from() });
    if (!seat.reserves) return;
    await this.team.reserve(task);
    this.requireHeld(task);
    day.holds.push(...task.paths.map((path) => ({ path, ...from() })));
  }

  letGo() {
    for (const each of [...this.day.claims, ...this.day.holds])
      if (each.seat === this.seat) each.until = Math.min(each.until, Date.now());
  }

  /** It goes on with the task only if it is then told that the task is still its own. */
  async suffer(task) {
    const { day, team, terminal } = this;
    if (!task.mishap || day.mishaps.includes(task)) return;
    day.mishaps.push(task);
    this.letGo();
    team.forget(task.mishap);
    if (task.mishap === 'clear') await terminal.clearContext();
    else {
      await terminal.process.kill();
      await sleep(RESTART_MS);
      await terminal.open({ resumes: task.mishap === 'crash and resume' });
    }
    await this.begin();
    this.requireHeld(task);
    await this.take(task);
  }

  requireHeld({ number }) {
    if (!this.team.holds(number)) throw new Forgotten();
  }

  /** Ends its turn, and reads the mail that keeps it going or wakes it. */
  async idle(deadline, isDone = () => false) {
    const { team, terminal } = this;
    this.isIdle = true;
    do {
      if (await terminal.stop(false)) {
        await team.readMail();
        if (!isDone()) await terminal.stop(true);
      }
      if (isDone() || !(await terminal.isWokenBefore(deadline))) break;
      await team.readMail();
    } while (!isDone());
    this.isIdle = false;
  }

  /** To an idle agent if there is one, as that is the harder case. */
  async writeToPeer({ number, urgentTo }) {
    if (urgentTo === undefined || !this.terminal.isWired) return;
    const peers = this.day.agents.filter((agent) => agent !== this && agent.name);
    const idle = urgentTo < 0.5 ? peers.filter(({ isIdle }) => isIdle) : [];
    const among = idle.length > 0 ? idle : peers;
    const peer = among[number % among.length];
    const mail = {
      seat: peer.seat,
      subject: `Urgent ${this.day.works.length}.${number}: is the build broken?`,
      at: Date.now(),
      waitsForPrompt: peer.isIdle && !peer.terminal.canWake,
    };
    this.day.urgent.push(mail);
    while (!(await this.team.sendUrgent(peer.name, mail.subject))) await sleep(RESTART_MS);
  }

  needsPerson(why) {
    this.day.needsPerson(`${this.seat.client} ${this.name}: ${why}`);
  }
}
