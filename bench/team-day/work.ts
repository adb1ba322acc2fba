import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { read } from '../../test/cli/workbench.js';
import { editsOf, SECONDS } from './plan.js';
import { edited, hasEdit, nameIn, pathOfHelper, resolved } from './repository.js';

const MOST_TRIES = 20;

/** What an agent does in its checkout. It is the same in every team. */
export class Work {
  constructor(agent) {
    const { terminal, day, seat } = agent;
    Object.assign(this, { terminal, day, seat });
  }

  /** Only looks, so no hook needs to see it. */
  async git(words) {
    const { stdout } = await this.terminal.run(`git ${words}`);
    return stdout.split('\n').filter(Boolean);
  }

  textOf(path) {
    return existsSync(join(this.terminal.root, path)) ? read(this.terminal.root, path) : '';
  }

  has(edits) {
    return edits.every((edit) => hasEdit(this.textOf(edit.path), edit));
  }

  /** Git refuses a fetch that meets another in the same clone. `isEnough` accepts a failure. */
  async must(command, isEnough = () => false) {
    for (let tries = 1; ; tries++) {
      const outcome = await this.terminal.shell(command);
      if (outcome.code === 0 || (await isEnough())) return;
      if (tries === MOST_TRIES) throw new Error(`${command}: ${outcome.stdout}${outcome.stderr}`);
      await this.day.pause(1);
    }
  }

  /** A new branch from the target, unless this one has had no use. */
  async beginAfresh() {
    if (this.isFresh) return;
    [this.branch, this.isFresh] = [`work-${this.seat.at}-${this.day.branches++}`, true];
    // Git reads origin/main twice here, and another worktree's fetch may move it in between.
    await this.must(
      `git checkout -qf --no-track -b ${this.branch} origin/main && git reset -q --hard && git clean -qfd`,
    );
  }

  async bring(commands) {
    this.isFresh = false;
    await this.must('git fetch -q && git merge -q --ff-only origin/main');
    for (const command of commands) await this.merge(command);
    await this.noteVersion();
  }

  async goBackTo(branch) {
    if (branch === this.branch) return;
    [this.branch, this.isFresh] = [branch, false];
    await this.must(`git checkout -qf ${branch}`);
  }

  /** `isTarget` says that it merges the target into work of the agent's own. */
  async merge(command, isTarget = false) {
    const [at, { branch, seat, day }] = [Date.now(), this];
    let paths = [];
    await this.must(command, async () => {
      paths = await this.git('diff --name-only --diff-filter=U');
      return paths.length > 0;
    });
    if (paths.length > 0) {
      const [[base], [tip]] = await Promise.all(
        ['merge-base HEAD MERGE_HEAD', 'rev-parse MERGE_HEAD'].map((words) => this.git(words)),
      );
      for (const path of paths) {
        day.conflicts.push({ seat, branch, path, at, landed: isTarget && `${base}..${tip}` });
        await day.pause(SECONDS.resolving);
        await this.terminal.edit(path, resolved(this.textOf(path)));
      }
      await this.must('git add -A && git commit -q --no-edit');
    }
    await this.noteVersion();
  }

  mergeTarget() {
    return this.merge('git fetch -q && git merge -q --no-edit origin/main', true);
  }

  async write(path, text, by = 'tool') {
    const program = by === 'script' ? 'sh scripts/put.sh' : 'cat >';
    const from = Date.now();
    await (by === 'tool'
      ? this.terminal.edit(path, text)
      : this.must(`${program} ${path} <<'END'\n${text}END`));
    await this.noteVersion(from);
  }

  /** Makes those edits that the checkout lacks, so that it can go on from another's try. */
  async change(task, isSentBack) {
    const { edits, after, renames, uses } = task;
    for (const edit of isSentBack ? editsOf(task) : edits) {
      if (this.has([edit])) continue;
      await this.day.pause(edit.thinking);
      // A task's first edit builds on its predecessor's, and its last one uses the helper.
      const needed = [
        edit === edits[0] && after !== undefined && this.day.tasks[after].edits[0].mark,
        edit === edits.at(-1) && uses !== undefined && this.helperName(uses),
      ].filter(Boolean);
      let text = edited(this.textOf(edit.path), edit);
      for (const [at, name] of needed.entries())
        text = edited(text, { ...edit, mark: `${edit.mark}_use${at}`, removed: 0, added: 1 }, name);
      await this.write(edit.path, text, edit.by);
    }
    if (renames !== undefined) await this.replace(`helper${renames}_old`, `helper${renames}_new`);
    await this.day.pause(task.rereading);
  }

  helperName(helper) {
    return nameIn(this.textOf(pathOfHelper(helper)));
  }

  async replace(old, fresh) {
    for (const path of await this.git(`grep --untracked -lw ${old} src`))
      await this.write(path, this.textOf(path).replaceAll(old, fresh));
  }

  /** A name that is no helper's is a predecessor's, which only a later merge can bring. */
  async mend(checkOutput) {
    await this.day.pause(SECONDS.mending);
    for (const [, name, helper] of checkOutput.matchAll(/undefined: (helper(\d+)_\w+)/g))
      if (name !== this.helperName(helper)) await this.replace(name, this.helperName(helper));
    await this.commit('Mend');
  }

  commit(subject, andThen = 'true') {
    const commit = `git diff --cached --quiet || git commit -qm '${subject} on ${this.branch}'`;
    return this.must(`git add -A && { ${commit}; } && ${andThen}`);
  }

  /** For the judge of warnings: the files in which the branch differs from the target. */
  async noteVersion(from = Date.now()) {
    if (!this.terminal.isWired) return;
    const [head, base, ...paths] = await this.git(
      'rev-parse HEAD && git merge-base HEAD origin/main && git diff-index --name-only $(git merge-base HEAD origin/main) && git ls-files -o --exclude-standard',
    );
    const texts = Object.fromEntries(paths.map((path) => [path, this.textOf(path)]));
    this.day.versions.push({ seat: this.seat, branch: this.branch, at: from, head, base, texts });
  }

  noteLanded() {
    this.day.versions.push({ seat: this.seat, branch: this.branch, at: Date.now(), texts: {} });
  }
}
