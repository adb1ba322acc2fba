import { join } from 'node:path';
import { ToolSession } from '../cli/coding-tools.js';
import { Scene } from '../cli/scene.js';
import { read, write } from '../cli/workbench.js';
import { range, tempFolder } from '../support/processes.js';

export const FILE = 'src/订单.ts';
export const TEXT = range(30)
  .map((at) => `const original${at + 1} = true;\n`)
  .join('');

/** A worktree on a branch of its own. */
export class Checkout {
  constructor(scene, branch) {
    Object.assign(this, { scene, branch, bench: scene.bench, root: join(tempFolder(), branch) });
    scene.git('worktree', 'add', '-b', branch, this.root);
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
