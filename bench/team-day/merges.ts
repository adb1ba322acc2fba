import { write } from '../../test/cli/workbench.js';
import { run, tempFolder } from '../../test/support/processes.js';

/** Asks git, after the day, what would have merged. It shares no code with agent-mail's own foresight. */
export class Merges {
  folder = tempFolder();

  constructor(origin, env) {
    Object.assign(this, { origin, env });
  }

  /** An exit code above `most` is git's own failure, and never an answer. */
  async git(args, most = 0) {
    const { code, stdout, stderr } = await run('git', args, { cwd: this.origin, env: this.env });
    if (code === null || code > most) throw new Error(`git ${args.join(' ')}: ${stderr}`);
    return { code, stdout };
  }

  /** The branches whose changes to a file these commits brought. */
  async branchesIn(commits, path) {
    const { stdout } = await this.git([
      'log',
      '--full-history',
      '--format=%s',
      commits,
      '--',
      path,
    ]);
    return stdout.match(/(?<= on )\S+$/gm) ?? [];
  }

  async textAt(commit, path) {
    const { stdout: entry } = await this.git(['ls-tree', commit, '--', path]);
    return entry && (await this.git(['show', `${commit}:${path}`])).stdout;
  }

  /** Merges a version of a file with another text, from the version's own base. */
  async merge({ path, text, base }, theirs, ...flags) {
    const texts = { ours: text, base: await this.textAt(base, path), theirs };
    write(this.folder, texts);
    const files = Object.keys(texts).map((name) => `${this.folder}/${name}`);
    return (await this.git(['merge-file', '--stdout', ...flags, ...files], 127)).stdout;
  }

  /** The numbers of a version's lines that are in a conflict with that text. No two lines of a file are alike. */
  async linesInConflict(version, theirs, own = version.text) {
    const conflicts =
      (await this.merge(version, theirs, '--diff3')).match(/^<{7}[^]*?^>{7}/gm) ?? [];
    const lines = new Set(conflicts.flatMap((conflict) => conflict.split('\n')));
    return own.split('\n').flatMap((line, at) => (line && lines.has(line) ? [at + 1] : []));
  }

  async withTip(version, commit) {
    return this.linesInConflict(version, await this.textAt(commit, version.path));
  }

  /** The older of the two is first brought to the newer's base, without what conflicts on the way. */
  async withOther(own, other) {
    const { code } = await this.git(['merge-base', '--is-ancestor', own.base, other.base], 1);
    const [older, newer] = code === 0 ? [own, other] : [other, own];
    const moved = await this.merge(older, await this.textAt(newer.base, older.path), '--theirs');
    return this.linesInConflict(newer, moved, own.text);
  }
}
