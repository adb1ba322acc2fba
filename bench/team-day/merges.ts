import { write } from '../../test/cli/workbench.js';
import { run, tempFolder } from '../../test/support/processes.js';

/** The numbers of a text's lines that are in a conflict of that merge. No two lines of a file are alike. */
function linesInConflict(merged, text) {
  const conflicts = merged.match(/^<{7} [^]*?^>{7} /gm) ?? [];
  const lines = new Set(conflicts.flatMap((conflict) => conflict.split('\n')));
  return text.split('\n').flatMap((line, at) => (line && lines.has(line) ? [at + 1] : []));
}

/** Asks git, after the day, what would have merged. It shares no code with agent-mail's own foresight. */
export class Merges {
  folder = tempFolder();

  /** The clones have the commits that were never pushed. */
  constructor(origin, env, clones = []) {
    this.origin = origin;
    this.env = {
      ...env,
      GIT_INDEX_FILE: `${this.folder}/index`,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: clones.map((clone) => `${clone}/.git/objects`).join(':'),
    };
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

  /** Whole commits are merged, as a branch and its target may have several bases. */
  async withTip({ path, text, base, head = base }, tip) {
    write(this.folder, { ours: text });
    const say = async (...args) => (await this.git(args)).stdout.trim();
    const blob = await say('hash-object', '-w', `${this.folder}/ours`);
    await say('read-tree', head);
    await say('update-index', '--add', '--cacheinfo', `100644,${blob},${path}`);
    const commit = await say('commit-tree', '-p', head, '-m', 'Version', await say('write-tree'));
    const merge = ['-c', 'merge.conflictStyle=diff3', 'merge-tree', '--write-tree', commit, tip];
    const [tree] = (await this.git(merge, 1)).stdout.split('\n');
    return linesInConflict(await this.textAt(tree, path), text);
  }

  /** The older of the two is first brought to the newer's base, without what conflicts on the way. */
  async withOther(own, other) {
    const { code } = await this.git(['merge-base', '--is-ancestor', own.base, other.base], 1);
    const [older, newer] = code === 0 ? [own, other] : [other, own];
    const moved = await this.merge(older, await this.textAt(newer.base, older.path), '--theirs');
    return linesInConflict(await this.merge(newer, moved, '--diff3'), own.text);
  }
}
