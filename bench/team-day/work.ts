import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { read } from '../../test/cli/workbench.js';
import { sleep } from '../../test/support/processes.js';
import { PATIENCE_MS } from './coordination.js';
import { edited } from './plan.js';

const RETRY_MS = 10_000;
/** Another worktree's fetch may move origin/main in the middle of a command. */
const FETCH = 'git fetch -q && tip=$(git rev-parse origin/main)';
const PUSHES = {
  merge: () => 'git merge -q --no-edit $tip && git push -q origin HEAD:main',
  rebase: () => 'git rebase -q $tip && git push -q origin HEAD:main',
  // As a forge does it, which leaves the branch as it was.
  squash: (message) =>
    `tree=$(git merge-tree --write-tree HEAD $tip) && git push -q origin $(git commit-tree -p $tip -m '${message}' $tree):main || { git merge -q --no-edit $tip; false; }`,
};

/** One agent's try at a task, on a branch of its own. It heeds denials, and ignores warnings. */
export class Work {
  /** Each text that a file has had, with the commit that it was made from. */
  versions = [];

  constructor(agent, task) {
    const { terminal, day, seat } = agent;
    Object.assign(this, { agent, terminal, day, seat, task });
    this.branch = `change-${task.number}-${day.works.push(this)}`;
    this.message = `${task.subject} on ${this.branch}`;
  }

  git(words) {
    return this.terminal.process.run(`git ${words}`).then(({ stdout }) => stdout.trim());
  }

  textOf(path) {
    return existsSync(join(this.terminal.root, path)) ? read(this.terminal.root, path) : '';
  }

  /** Tries again for as long as another's reservation is in the way. */
  async insist(what, attempt, pauseMs = RETRY_MS) {
    for (let deadline = Date.now() + PATIENCE_MS; ; await sleep(pauseMs)) {
      const outcome = await attempt();
      if (outcome?.code === 0) return outcome;
      if (Date.now() < deadline) continue;
      this.agent.needsPerson(`${this.branch} could not ${what}: ${outcome?.stderr ?? 'denied'}`);
      deadline = Date.now() + PATIENCE_MS;
    }
  }

  /** Gives whether the task is on main already, as after a crash just before its finish. */
  async begin() {
    const command = `${FETCH} && git checkout -qf -B ${this.branch} $tip && git clean -qfd`;
    await this.insist('begin', () => this.terminal.shell(command), 500);
    this.base = await this.git('rev-parse HEAD');
    return Boolean(await this.git(`log -1 --format=%H --grep='^${this.task.subject} on '`));
  }

  async write(path, text, by) {
    const program = by === 'script' ? 'sh scripts/put.sh' : 'cat >';
    await this.insist(`edit ${path}`, async () => {
      const from = Date.now();
      const outcome = await (by === 'tool'
        ? this.terminal.edit(path, text)
        : this.terminal.shell(`${program} ${path} <<'END'\n${text}END`));
      this.day.edits.push({ seat: this.seat, path, by, from, doneAt: outcome?.doneAt });
      if (outcome) this.versions.push({ path, text, base: this.base, at: from });
      return outcome;
    });
  }

  async edit(edit) {
    await sleep(edit.thinking * 1000);
    const mark = this.branch.replaceAll('-', '_');
    await this.write(edit.path, edited(this.textOf(edit.path), edit, mark), edit.by);
  }

  async test() {
    await this.terminal.shell(`sleep ${this.task.testing.toFixed(1)}`);
  }

  async commit(command = `git commit -qm '${this.message}'`) {
    await this.insist('commit', () => this.terminal.shell(`git add -A && ${command}`));
  }

  async push() {
    const command = `${FETCH} && ${PUSHES[this.task.landsBy](this.message)}`;
    const attempt = async () => {
      const at = Date.now();
      const outcome = await this.terminal.shell(command);
      const paths = await this.git('diff --name-only --diff-filter=U');
      if (paths) await this.resolve(paths.split('\n'), at);
      return outcome;
    };
    await this.insist('push', attempt, 500);
  }

  /** Keeps both sides. */
  async resolve(paths, at) {
    const isRebase = this.task.landsBy === 'rebase';
    const [before, base] = [this.base, await this.git(`rev-parse ${isRebase ? '' : 'MERGE_'}HEAD`)];
    this.base = base;
    for (const path of paths) {
      this.day.conflicts.push({ work: this, path, at, landed: `${before}..${base}` });
      await this.write(path, this.textOf(path).replace(/^[<=>]{7}.*\n/gm, ''), 'tool');
    }
    await this.commit(isRebase ? 'GIT_EDITOR=: git rebase --continue' : 'git commit -q --no-edit');
  }
}
