import { run, tempFolder } from '../../test/support/processes.js';
import { editsOf } from './plan.js';

/** Follows every commit that main stands at, and finds by itself which tasks are there and whether the check passes. */
export class MainBranch {
  tips = [];

  constructor(origin, env, tasks) {
    Object.assign(this, { origin, env, tasks, folder: tempFolder() });
  }

  sh(command) {
    const env = {
      ...this.env,
      GIT_DIR: this.origin,
      GIT_WORK_TREE: this.folder,
      GIT_INDEX_FILE: `${this.folder}/index`,
    };
    return run('sh', ['-c', command], { cwd: this.folder, env });
  }

  async must(command) {
    const { code, stdout, stderr } = await this.sh(command);
    if (code !== 0) throw new Error(`${command}: ${stderr}`);
    return stdout;
  }

  async catchUp() {
    const log = await this.must('git reflog --date=unix --format="%H %gd" main');
    for (const [, commit, second] of [...log.matchAll(/^(\w+) .*\{(\d+)\}/gm)]
      .reverse()
      .slice(this.tips.length)) {
      const found = await this.must(`git read-tree --reset -u ${commit} && cat src/*/*.ts`);
      const marks = new Set(found.match(/(?<=const )change\w+/g));
      const landed = this.tasks.filter((task) =>
        editsOf(task).every(({ mark }) => marks.has(mark)),
      );
      const { code, stdout } = await this.sh('sh scripts/names.sh');
      this.tips.push({
        commit,
        at: second * 1000,
        isGreen: code === 0,
        output: stdout,
        landed: landed.map(({ number }) => number),
      });
    }
  }

  get tip() {
    return this.tips.at(-1);
  }

  has(number) {
    return this.tip.landed.includes(number);
  }

  get isComplete() {
    return this.tip.isGreen && this.tip.landed.length === this.tasks.length;
  }

  /** Git notes whole seconds, so a red tip counts for at least one. */
  get redSeconds() {
    return this.tips
      .map(({ at, isGreen }, place) =>
        isGreen ? 0 : Math.max(1, ((this.tips[place + 1]?.at ?? Date.now()) - at) / 1000),
      )
      .reduce((sum, seconds) => sum + seconds, 0);
  }
}
