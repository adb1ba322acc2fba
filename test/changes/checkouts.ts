import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { ToolSession } from '../cli/coding-tools.js';
import { Scene } from '../cli/scene.js';
import { read, Workbench, write } from '../cli/workbench.js';
import { range, tempFolder } from '../support/processes.js';

export const FILE = 'src/订单.ts';
export const TEXT = range(30)
  .map((at) => `const original${at + 1} = true;\n`)
  .join('');

/** A worktree on a branch of its own. */
export class Checkout {
  constructor(
    scene,
    branch,
    make = (root) => scene.git('worktree', 'add', '-b', branch, root),
    root = join(tempFolder(), branch),
  ) {
    Object.assign(this, { scene, branch, bench: scene.bench, root });
    make(root);
  }

  /** A clone instead, as on another machine. */
  static cloneOf(scene, branch, { root, from = 'origin/main', options = [] } = {}) {
    const clone = new Checkout(
      scene,
      branch,
      (to) => scene.git('clone', ...options, `file://${scene.root}`, to),
      root,
    );
    clone.git('switch', '--create', branch, from);
    return clone;
  }

  git(...args) {
    return this.bench.git(this.root, ...args).trim();
  }

  setLine(line, text, file = FILE) {
    write(this.root, {
      [file]: read(this.root, file)
        .split('\n')
        .with(line - 1, text)
        .join('\n'),
    });
    return this;
  }

  commit() {
    this.git('add', '--all');
    this.git('commit', '--no-verify', '-m', 'Change');
    return this;
  }

  /** What `agent-mail changes` prints, with its exit code and its warnings. */
  async changes(words = [], env = {}) {
    const { code, stdout, stderr } = await this.bench.cli(
      this.root,
      ['changes', '--json', ...words],
      { env },
    );
    return { code, stderr, ...(stdout && JSON.parse(stdout)) };
  }

  async session(client = 'claude') {
    const session = new ToolSession(this.bench, client, this.root, {
      AGENT_MAIL_AGENT: this.branch,
    });
    await session.start();
    return session;
  }
}

/** A repository with the worktrees `left` and `right`. */
export async function twoCheckouts(service, { clients, settings, bench } = {}) {
  const scene = new Scene(service, { [FILE]: TEXT, 'lock.json': TEXT }, bench);
  if (clients) await scene.withProcesses().wire(clients);
  if (settings) {
    write(scene.root, {
      '.agent-mail.json': JSON.stringify({ repo: scene.project.path, ...settings }),
    });
    scene.commitAll();
  }
  await scene.project.post('session/start', { agent_name: 'peer' });
  return {
    scene,
    project: scene.project,
    left: new Checkout(scene, 'left'),
    right: new Checkout(scene, 'right'),
  };
}

/** A machine whose calls pass through a relay, and all that it has sent. */
export async function overheard(service) {
  const sent = [];
  const relay = createServer((socket) => {
    socket.on('data', (bytes) => sent.push(bytes)).on('error', () => {});
    socket.pipe(connect(service.port, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  await once(relay.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    bench: new Workbench(`http://127.0.0.1:${relay.address().port}`),
    traffic: () => Buffer.concat(sent).toString(),
  };
}
