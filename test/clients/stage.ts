import { randomUUID } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { read, Workbench, write } from '../cli/workbench.js';
import { launch, tempFolder } from '../support/processes.js';
import { DRIVERS } from './drivers.js';
import { programOf } from './pinned.mjs';
import { ScriptedModel } from './scripted-model.js';

export const CLIENTS = Object.keys(DRIVERS);

/** Copilot CLI unpacks itself into the cache, which takes seconds. */
const unpacked = tempFolder();

/** A user's machine with a real client, whose model is scripted. */
async function machineWith(client, url) {
  const model = await ScriptedModel.start();
  const driver = DRIVERS[client];
  const bench = new Workbench(url, {
    ...driver.variables(model.url),
    ...Object.fromEntries(['HTTP_PROXY', 'HTTPS_PROXY'].map((name) => [name, model.url])),
    NO_PROXY: '127.0.0.1,localhost',
    DO_NOT_TRACK: '1',
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
    TERM: 'xterm-256color',
    TMPDIR: tempFolder(),
    XDG_RUNTIME_DIR: tempFolder(),
    COPILOT_CACHE_HOME: unpacked,
  });
  symlinkSync(programOf(client), join(bench.pathWithoutAgentMail, client));
  bench.pathWithoutAgentMail += ':/usr/bin:/bin';
  bench.env.PATH = `${bench.bin}:${bench.pathWithoutAgentMail}`;
  return { client, driver, model, bench };
}

/** A real client with a scratch home, in a repository where `peer` holds src/held.txt. */
export class Stage {
  constructor(machine, root, project) {
    const { bench, driver, model } = machine;
    write(bench.home, driver.files(model.url, root, bench.env.PATH));
    Object.assign(this, machine, { root, project });
  }

  static async of(client, service, url = service.url) {
    const machine = await machineWith(client, url);
    const name = `shop-${randomUUID()}`;
    const sources = ['held', 'mine', 'left', 'right'].map((each) => [`src/${each}.txt`, 'old\n']);
    const root = machine.bench.repository(Object.fromEntries(sources), name);
    const project = service.in(name);
    await project.post('session/start', { agent_name: 'peer' });
    await project.reserve('peer', 'src/held.txt', { reason: 'Refactoring' });
    return new Stage(machine, root, project);
  }

  /** Another user's client, in a clone of this repository. */
  async joinedBy(client) {
    const machine = await machineWith(client, this.bench.env.AGENT_MAIL_URL);
    const root = tempFolder();
    machine.bench.git(root, 'clone', this.root, '.');
    return new Stage(machine, root, this.project);
  }

  async init(...words) {
    await this.bench.ok(this.root, ['init', ...words, '--project', this.project.path]);
    this.bench.git(this.root, 'add', '.');
    this.bench.git(this.root, 'commit', '-m', 'Wire up');
  }

  path(name) {
    return join(this.root, `src/${name}.txt`);
  }

  textOf(name) {
    return read(this.root, `src/${name}.txt`).trim();
  }

  edit(name) {
    return this.driver.edit(this.path(name));
  }

  /** A conversation of the model, and the step with which a parent hands it to a subagent. */
  subagent(...steps) {
    const conversation = this.model.conversation(steps, this.driver.finishSubagent ?? []);
    return Object.assign(conversation, { start: this.driver.delegate(conversation.prompt) });
  }

  argumentsFor({ prompt }) {
    return [...this.driver.headless(prompt), ...this.driver.flags];
  }

  /** For a shell of the client, which may keep the dummy key from its commands. */
  commandFor(conversation) {
    const variables = Object.entries(this.driver.variables(this.model.url)).map((pair) =>
      pair.join('='),
    );
    const words = ['env', ...variables, this.client, ...this.argumentsFor(conversation)];
    return `${words.map((word) => `'${word}'`).join(' ')} </dev/null`;
  }

  launch(conversation, { folder = '.', env } = {}) {
    const cwd = join(this.root, folder);
    // In a group of its own, so that a crash takes its children too.
    const options = { ...this.bench.options(cwd, { env: { PWD: cwd, ...env } }), detached: true };
    return launch(this.client, this.argumentsFor(conversation), options);
  }

  /** Runs the client headless. Gives the conversation, with `shown`: what its person saw. */
  async run(steps, options) {
    const conversation = this.model.conversation(steps);
    const program = this.launch(conversation, options);
    const code = await program.exited;
    if (this.model.faults[0]) throw this.model.faults[0];
    if (code !== 0 || !conversation.seen)
      throw new Error(`${this.client} exited ${code}:\n${program.output}`);
    return Object.assign(conversation, { shown: program.output });
  }

  /** The agents other than `peer`. */
  async agents() {
    const { agents } = await this.project.get('agents');
    return agents.filter(({ agent_name }) => agent_name !== 'peer');
  }
}

export const timesIn = (text, part) => text.split(part).length - 1;

export const DENIED = 'the edit was not made';
export const BRIEFED = 'has started as the agent';
