import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { tempFolder } from '../support/processes.js';
import { ToolSession } from './coding-tools.js';
import { Workbench, write } from './workbench.js';

export const ALL_CLIENTS = 'claude codex gemini cursor vscode copilot opencode';

export const heldBy = (holder, path) => expect.stringContaining(`${path} is held by ${holder}`);

/** The outcome of a commit that the guard stops. */
export const stopped = (path) => ({ code: 1, stderr: heldBy('peer', path) });

const wiredBefore = new Map();

/** One user's machine, and a repository on it. */
export class Scene {
  constructor(
    service,
    files = { 'src/held.ts': 'one\n', 'src/free.ts': 'two\n' },
    bench = new Workbench(service.url),
  ) {
    const name = `git.example.com/acme/${randomUUID()}`;
    Object.assign(this, { bench, root: bench.repository(files), project: service.in(name) });
    this.git('remote', 'add', 'origin', `https://${name}.git`);
  }

  /** Wired up, with that committed, and with `peer` holding src/held.ts. */
  static async wired(service, clients = ALL_CLIENTS, files = undefined) {
    const scene = new Scene(service, files);
    await (files ? scene.wire(clients) : scene.wireAsBefore(clients));
    await scene.hold('src/held.ts');
    return scene;
  }

  /** From now on hooks are processes of their own, and start watchers. */
  withProcesses() {
    this.bench.hooksAsProcesses = true;
    return this;
  }

  git(...args) {
    return this.bench.git(this.root, ...args).trim();
  }

  commitAll() {
    this.git('add', '--all');
    this.git('commit', '--no-verify', '--allow-empty', '-m', 'Change');
  }

  async wire(clients = 'claude') {
    await this.bench.ok(this.root, `init ${clients}`);
    this.commitAll();
  }

  /** As `wire`, for the usual files. `init` would write the same each time, so it runs only the first. */
  async wireAsBefore(clients) {
    const isCopied = (path) => !/\/\.git\/(?!info|hooks(\/pre-commit)?$)/.test(path);
    if (!wiredBefore.has(clients)) {
      await this.wire(clients);
      wiredBefore.set(clients, tempFolder());
      return cpSync(this.root, wiredBefore.get(clients), { recursive: true, filter: isCopied });
    }
    cpSync(wiredBefore.get(clients), this.root, { recursive: true });
    write(this.root, {
      '.agent-mail.json': `${JSON.stringify({ repo: this.project.path }, null, 2)}\n`,
    });
    this.commitAll();
  }

  /** As a caller without a disk would. */
  async hold(...paths) {
    await this.project.post('session/start', { agent_name: 'peer', task_description: 'Payments' });
    await this.project.reserve('peer', paths, { reason: 'Refactoring' });
  }

  session(client = 'claude', env = {}, cwd = this.root) {
    return Object.assign(new ToolSession(this.bench, client, this.root, env), { cwd });
  }

  async started(...given) {
    const session = this.session(...given);
    await session.start();
    return session;
  }

  /** Runs agent-mail as a person would. */
  cli(words, cwd = this.root) {
    return this.bench.cli(cwd, words);
  }

  shell(line, env) {
    return this.bench.shell(this.root, line, { env });
  }
}
