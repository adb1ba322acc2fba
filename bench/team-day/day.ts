import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { setMaxListeners } from 'node:events';
import { read, Workbench } from '../../test/cli/workbench.js';
import { freePort, range, sleep, tempFolder } from '../../test/support/processes.js';
import { Agent } from './agent.js';
import { ClientProcess } from './client-process.js';
import { PROJECT } from './mail-team.js';
import { MainBranch } from './main-branch.js';
import { MACHINES, SECONDS, seatsFor } from './plan.js';
import { firstFiles } from './repository.js';

/** With nothing landed for this many seconds of the plan, or real ones if that is longer, the team is stuck. */
const STUCK_SECONDS = [1800, 120];

async function newMachine() {
  const port = await freePort();
  const bench = new Workbench(`http://localhost:${port}`);
  // As users have it.
  delete bench.env.AGENT_MAIL_HOOK_TIMEOUT_MS;
  bench.env.PATH += ':/usr/bin:/bin';
  return { bench, port, clone: tempFolder() };
}

function processorTime() {
  const sum = (name) => cpus().reduce((total, { times }) => total + times[name], 0);
  const busy = sum('user') + sum('nice') + sum('sys') + sum('irq');
  return { busy, all: busy + sum('idle') };
}

/** One day of one team, and the record of it. `pace` is the real time that a second of the plan takes. */
export class Day {
  branches = 0;
  seatsByName = new Map();
  mishaps = new Set();
  conflicts = [];
  begunWithout = [];
  putBack = [];
  failures = [];
  versions = [];
  heard = [];
  machines = [];
  agents = [];
  ending = new AbortController();

  constructor(teamOf, { tasks, helpers }, { agents, checkSeconds, pace }) {
    Object.assign(this, { tasks, helpers, checkSeconds, pace, seats: seatsFor(agents) });
    [this.origin, this.notes, this.team] = [tempFolder(), tempFolder(), teamOf(this)];
    setMaxListeners(0, this.ending.signal);
  }

  pause(seconds) {
    return sleep(seconds * this.pace * 1000, undefined, { signal: this.ending.signal });
  }

  /** What a person does once. */
  async setUp(databaseUrl) {
    const { origin, team } = this;
    const init = [...'init claude codex gemini copilot --project'.split(' '), PROJECT];
    const wire = ({ bench }, root) =>
      team.needsService && bench.ok(root, [...init, '--check', 'sh scripts/check.sh']);
    for (const at of range(MACHINES)) {
      const machine = await newMachine();
      const { bench, port, clone } = machine;
      this.ending.signal.throwIfAborted();
      this.machines.push(machine);
      await (machine.starting = team.needsService
        ? bench.ok(clone, `up --port ${port} --database-url ${databaseUrl}`)
        : ClientProcess.start('shell', bench, clone).then((shell) => (machine.shell = shell)));
      if (at === 0) {
        const tally = join(this.notes, 'checks');
        const first = bench.repository(
          firstFiles(this.helpers, this.checkSeconds * this.pace, tally),
        );
        await wire(machine, first);
        bench.git(first, 'add', '.');
        bench.git(first, 'commit', '--allow-empty', '--no-verify', '-m', 'Wire up');
        bench.git(origin, 'init', '--bare');
        bench.git(origin, 'config', 'core.logAllRefUpdates', 'true');
        bench.git(first, 'push', '--no-verify', origin, 'main');
      }
      bench.git(clone, 'clone', origin, '.');
      await wire(machine, clone);
    }
    this.main = new MainBranch(origin, this.machines[0].bench.env, this.tasks);
    await this.main.catchUp();
    for (const seat of this.seats) {
      const [machine, root] = [this.machines[seat.machine], tempFolder()];
      machine.bench.git(machine.clone, 'worktree', 'add', '-b', `seat-${seat.at}`, root);
      this.agents.push(new Agent(this, seat, machine, root));
      await this.agents.at(-1).arrive();
    }
  }

  /** From the moment that the plan is put up until main is green and has every task. */
  async run() {
    const [begun, before] = [Date.now(), processorTime()];
    await this.team.putUp(this.tasks);
    const working = this.agents.map(async (agent, at) => {
      await this.pause(at * SECONDS.arrival);
      await agent.run();
    });
    await Promise.race([...working, this.oversee(), this.checkMain(), this.untilLanded()]);
    const after = processorTime();
    const checks = join(this.notes, 'checks');
    return {
      minutes: (Date.now() - begun) / 60_000,
      checks: existsSync(checks) ? read(this.notes, 'checks').length : 0,
      redSeconds: this.main.redSeconds,
      conflicts: this.conflicts.length,
      begunWithout: this.begunWithout.length,
      personSteps: this.putBack.length,
      busy: (after.busy - before.busy) / (after.all - before.all),
    };
  }

  async untilLanded() {
    const { main, team, tasks } = this;
    const stuckMs = 1000 * Math.max(STUCK_SECONDS[0] * this.pace, STUCK_SECONDS[1]);
    const begun = Date.now();
    for (let isKilled = !team.needsService; !main.isComplete; await main.catchUp()) {
      if (!isKilled && main.tip.landed.length > tasks.length / 2) {
        const { bench, clone } = this.machines[1];
        process.kill((await bench.json(clone, 'status')).background.pid, 'SIGKILL');
        isKilled = true;
      }
      if (Date.now() - Math.max(begun, main.tip.at) > stuckMs)
        throw new Error(
          `The team is stuck, with ${main.tip.landed.length} of ${tasks.length} tasks landed.`,
        );
      await this.pause(2);
    }
  }

  /** CI on main, which checks its newest tip. Its runs are not counted. */
  async checkMain() {
    for (;;) {
      const { tip } = this.main;
      await this.pause(this.checkSeconds);
      if (!tip.isGreen && !this.main.tip.isGreen) this.team.mainFailed(tip.output);
    }
  }

  /** The person, who puts a task back once its agent has been dead or idle for a while. */
  async oversee() {
    for (let since = new Map(); ; await this.pause(5)) {
      const isBusy = (name) => this.agents.some((agent) => agent.name === name && agent.job);
      const unattended = (await this.team.inHand()).filter(([, holder]) => !isBusy(holder));
      since = new Map(unattended.map(([task]) => [task, since.get(task) ?? Date.now()]));
      for (const [task, time] of since) {
        if (Date.now() - time < Math.max(SECONDS.neglect * this.pace, 10) * 1000) continue;
        this.putBack.push(task);
        await this.team.putBack(task);
      }
    }
  }

  async shutDown() {
    this.ending.abort();
    await Promise.allSettled(this.machines.map(({ starting }) => starting));
    await Promise.all(this.agents.map(({ terminal }) => terminal.close()));
    for (const { bench, clone, shell } of this.machines)
      await (shell?.kill() ?? bench.cli(clone, 'down'));
  }
}
