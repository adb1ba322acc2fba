import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { Workbench, write } from '../../test/cli/workbench.js';
import { Client } from '../../test/support/client.js';
import { freePort, range, sleep, tempFolder } from '../../test/support/processes.js';
import { progress } from '../report.js';
import { Agent } from './agent.js';
import { FIRST_FILES, MACHINES, SEATS } from './plan.js';
import { CODEX_QUEUE } from './terminal.js';

const PROJECT = 'git.example.com/acme/shop';
const ARRIVAL_MS = 1500;
/** With no task in anyone's hands for this long, those that are left will not be done. */
const QUIET_MS = 60_000;
const MOST_PLEAS = 20;

async function newMachine() {
  const port = await freePort();
  const bench = new Workbench(`http://localhost:${port}`);
  // As users have it.
  delete bench.env.AGENT_MAIL_HOOK_TIMEOUT_MS;
  bench.env.PATH += ':/usr/bin:/bin';
  write(bench.bin, { codex: CODEX_QUEUE });
  chmodSync(join(bench.bin, 'codex'), 0o755);
  return { bench, port, clone: tempFolder() };
}

/** One day of a team, and the record of it. Without a database there is no agent-mail. */
export class Day {
  list = [];
  names = new Map();
  finished = new Set();
  works = [];
  claims = [];
  holds = [];
  edits = [];
  conflicts = [];
  mishaps = [];
  urgent = [];
  heard = [];
  pleas = [];
  machines = [];
  agents = [];

  constructor(tasks, databaseUrl) {
    Object.assign(this, { tasks, databaseUrl, origin: tempFolder() });
  }

  /** What a person does once. */
  async setUp() {
    const { origin, databaseUrl } = this;
    const wire = ({ bench }, root) =>
      databaseUrl && bench.ok(root, `init claude codex gemini copilot --project ${PROJECT}`);
    for (const at of range(MACHINES)) {
      const machine = (this.machines[at] = await newMachine());
      const { bench, port, clone } = machine;
      if (databaseUrl) await bench.ok(clone, `up --port ${port} --database-url ${databaseUrl}`);
      if (at === 0) {
        const first = bench.repository(FIRST_FILES);
        await wire(machine, first);
        bench.git(first, 'add', '.');
        bench.git(first, 'commit', '--allow-empty', '--no-verify', '-m', 'Wire up');
        bench.git(first, 'clone', '--bare', '.', origin);
        bench.git(origin, 'config', 'core.logAllRefUpdates', 'true');
      }
      bench.git(clone, 'clone', origin, '.');
      await wire(machine, clone);
    }
    this.agents = SEATS.map((seat) => {
      const [{ bench, clone }, root] = [this.machines[seat.machine], tempFolder()];
      bench.git(clone, 'worktree', 'add', '-b', `seat-${seat.at}`, root);
      return new Agent(this, seat, bench, root);
    });
  }

  async run() {
    const leads = SEATS.filter((seat) => seat.leads);
    const shareOf = (seat) =>
      this.tasks.filter(({ number }) => leads[number % leads.length] === seat);
    const working = this.agents.map(async (agent, at) => {
      await sleep(at * ARRIVAL_MS);
      await agent.run(shareOf(agent.seat));
    });
    const begun = Date.now();
    await Promise.all([...working, this.untilOver()]);
    this.minutes = (Date.now() - begun) / 60_000;
  }

  async untilOver() {
    for (let isKilled = !this.databaseUrl; !this.isOver; await sleep(1000)) {
      if (!isKilled && this.finished.size > this.tasks.length / 2) {
        const { bench, clone } = this.machines[1];
        process.kill((await bench.json(clone, 'status')).background.pid, 'SIGKILL');
        isKilled = true;
      }
      if (this.pleas.length > MOST_PLEAS) throw new Error('The team is stuck.');
      const lastHeld = Math.max(...this.claims.map(({ until }) => until));
      const isQuiet = this.claims.length > 0 && Date.now() - lastHeld > QUIET_MS;
      this.isOver = isQuiet || this.finished.size === this.tasks.length;
    }
  }

  finish(task) {
    this.finished.add(task);
    if (this.databaseUrl && this.finished.size % 25 === 0)
      progress(`${this.finished.size} of ${this.tasks.length} tasks are done`);
  }

  needsPerson(why) {
    this.pleas.push(why);
    progress(`A person is needed. ${why}`);
  }

  /** All that the service wrote to the agents. */
  async notices() {
    if (!this.databaseUrl) return [];
    const project = new Client(`http://127.0.0.1:${this.machines[0].port}`, PROJECT);
    const sent = await project.events('message.sent');
    return sent.filter(({ data }) => data.sender_name === 'agent-mail');
  }

  async shutDown() {
    for (const { terminal } of this.agents) await terminal.process?.kill();
    // Their watchers see that, and leave.
    await sleep(3000);
    for (const { bench, clone } of this.machines) await bench.cli(clone, 'down');
  }
}
