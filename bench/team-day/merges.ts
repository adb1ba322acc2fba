import { run, tempFolder } from '../../test/support/processes.js';
import { write } from '../../test/cli/workbench.js';

/** Asks git, after the day, what would have merged. It shares no code with agent-mail's own foresight. */
export class Merges {
  folder = tempFolder();

  constructor(origin, env) {
    this.git = (...args) => run('git', args, { cwd: origin, env });
  }

  async lines(...args) {
    return (await this.git(...args)).stdout.split('\n').filter(Boolean);
  }

  /** The branches whose work these commits brought, in one file or in any. */
  async branchesIn(commits, ...paths) {
    const subjects = await this.lines(
      'log',
      '--full-history',
      '--format=%s',
      commits,
      '--',
      ...paths,
    );
    return subjects.flatMap((subject) => /^Change \d+ on (.+)/.exec(subject)?.[1] ?? []);
  }

  /** Each commit that main has been at, oldest first, with the second at which it got there. */
  async tips() {
    const entries = await this.lines('reflog', '--date=unix', '--format=%H %gd', 'main');
    const tips = [];
    for (const entry of entries.reverse()) {
      const [, commit, second] = /^(\w+) .*\{(\d+)\}/.exec(entry);
      const before = tips.at(-1)?.commit;
      const branches = await this.branchesIn(before ? `${before}..${commit}` : commit);
      tips.push({ commit, at: second * 1000, branches });
    }
    return tips;
  }

  async textAt(commit, path) {
    return (await this.git('show', `${commit}:${path}`)).stdout;
  }

  /** Merges a version of a file with another text, from the version's own base. */
  async merge({ path, text, base }, theirs, ...flags) {
    const texts = { ours: text, base: await this.textAt(base, path), theirs };
    write(this.folder, texts);
    const files = Object.keys(texts).map((name) => `${this.folder}/${name}`);
    return this.git('merge-file', '--stdout', ...flags, ...files);
  }

  async conflictsWithTip(version, commit) {
    return (await this.merge(version, await this.textAt(commit, version.path))).code !== 0;
  }

  /** The older is first brought to the newer's base, without what conflicts on the way. */
  async conflict(one, other) {
    const isOlder =
      (await this.git('merge-base', '--is-ancestor', one.base, other.base)).code === 0;
    const [older, newer] = isOlder ? [one, other] : [other, one];
    const moved = await this.merge(older, await this.textAt(newer.base, older.path), '--theirs');
    return (await this.merge(newer, moved.stdout)).code !== 0;
  }
}
