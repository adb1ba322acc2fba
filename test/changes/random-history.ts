import { spawnSync } from 'node:child_process';
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { read, write } from '../cli/workbench.js';
import { range } from '../support/processes.js';

const [FILES, FOLDERS, EDITED] = [150, 40, 14];

/** Each file or folder keeps its number through renames, and is a case of its own. */
export const numberOf = (path) => Number(/#(\d+)/.exec(path)[1]);
export const NUMBERS = range(FILES + FOLDERS);

const nameOf = (number) =>
  [`src/#${number}.ts`, `文档/说明 #${number}.md`, `crlf/#${number}.txt`, `long/#${number}.txt`][
    number % 4
  ];
const endingOf = (name) => (name.startsWith('crlf') ? '\r\n' : '\n');
const textOf = (name, lines) => lines.map((line) => line + endingOf(name)).join('');
/** A long file has its edits near the top, and then kilobytes that both sides leave alone. */
const linesOf = (label) =>
  range(label.startsWith('long') ? 200 : EDITED).map((at) => `${label} has line ${at}`);
const filesOfFolder = (number) => ['a', 'b', 'deep/c'].map((name) => `parts/#${number}/${name}`);
const isAtFirst = (number) => number % 10 !== 0;

export const SHAPES = [
  'one base',
  'different bases',
  'stacked',
  'squashed',
  'stacked and squashed',
  'merged from main',
  'cherry-picked',
];

/** A repository with the branches `main`, `a` and `b`, changed at random. */
export class RandomHistory {
  written = 0;

  constructor(bench, random, shape) {
    const files = NUMBERS.flatMap((number) =>
      number >= FILES ? filesOfFolder(number) : isAtFirst(number) ? nameOf(number) : [],
    ).map((name) => [name, textOf(name, linesOf(name))]);
    Object.assign(this, { bench, random, root: bench.repository(Object.fromEntries(files)) });
    this.git('branch', 'a');
    this.commitOn('a', 0.6, 0.6);
    if (shape === 'different bases') this.commitOn('main', 0.5);
    this.git('branch', 'b', shape.startsWith('stacked') ? 'a' : 'main');
    if (shape === 'cherry-picked') {
      this.git('switch', 'b');
      this.git('cherry-pick', '-x', 'a~');
    }
    if (shape === 'merged from main') this.mergeMainInto('a', 'b');
    this.commitOn('b', 0.6, 0.6);
    if (shape.endsWith('squashed')) {
      this.git('switch', 'main');
      this.git('merge', '--squash', 'a');
      this.git('commit', '-m', 'Squash');
    }
    if (shape === 'squashed') this.commitOn('a', 0.6);
    if (shape !== 'one base') this.commitOn('main', 0.3);
  }

  git(...args) {
    return this.bench.git(this.root, ...args).trim();
  }

  /** Each branch has commits from before what main then gets, and goes on after merging that. */
  mergeMainInto(first, second) {
    this.commitOn(second, 0.2);
    this.commitOn('main', 0.6);
    for (const branch of [first, second]) this.mergeInto(branch, 'main', 'theirs');
    this.commitOn(first, 0.5);
  }

  /** `side` wins where lines conflict, and whatever git leaves of another conflict is taken for its resolution. */
  mergeInto(branch, other, side) {
    this.git('switch', branch);
    spawnSync('git', ['merge', '--no-commit', '-X', side, other], this.bench.options(this.root));
    this.git('add', '--all');
    this.git('commit', '-m', `Merge into ${branch}`);
  }

  /** Makes a commit for each share, which changes about that share of the files. */
  commitOn(branch, ...shares) {
    const { next, pick } = this.random;
    this.git('switch', (this.branch = branch));
    for (const share of shares) {
      const names = this.git('ls-files', '-z').split('\0').filter(Boolean);
      for (const number of NUMBERS.filter(() => next() < share)) {
        const name = names.find((each) => numberOf(each) === number);
        if (number >= FILES) this.changeFolder(names.filter((each) => numberOf(each) === number));
        else if (isAtFirst(number) && name)
          this[pick([...Array(14).fill('edit'), 'rename', 'delete'])](name);
        else if (!isAtFirst(number) && !name) this.add(nameOf(number));
      }
      this.git('add', '--all');
      this.git('commit', '-m', `Change ${this.written++}`);
    }
  }

  edit(name) {
    const { below } = this.random;
    const lines = read(this.root, name).split(endingOf(name)).slice(0, -1);
    const removed = below(3);
    const added = range(removed ? below(3) : 1).map(() => `new line ${this.written++}`);
    lines.splice(below(Math.min(EDITED, lines.length)), removed, ...added);
    write(this.root, { [name]: textOf(name, lines) });
  }

  /** Moves a folder whole or in part, or adds to it, to a folder within it, or to a new one there. */
  changeFolder(names) {
    const { pick } = this.random;
    const [name, fresh] = [pick(names), `new-${this.written++}`];
    const top = name.split('/').slice(0, 2).join('/');
    const add = (path) => write(this.root, { [path]: textOf(path, linesOf(path)) });
    const move = (from) => {
      const to = join(this.root, from.replace(top, `${top.replace(/-.*/, '')}-${this.branch}`));
      mkdirSync(dirname(to), { recursive: true });
      renameSync(join(this.root, from), to);
    };
    const inTop = names.filter((each) => each.startsWith(`${top}/`));
    pick([
      () => inTop.forEach(move),
      () => move(name),
      () => add(`${dirname(name)}/${fresh}`),
      () => add(`${dirname(name)}/${fresh}`),
      () => add(`${top}/${fresh}/file`),
      () => this.edit(name),
    ])();
  }

  rename(name) {
    renameSync(
      join(this.root, name),
      join(this.root, `${name}.${this.random.pick(['old', '旧'])}`),
    );
  }

  delete(name) {
    rmSync(join(this.root, name));
  }

  /** Two branches may add it with the same text, or with another. */
  add(name) {
    write(this.root, { [name]: textOf(name, linesOf(`${name} ${this.random.below(2)}`)) });
  }

  /** Gives the merge's commit, and the numbers of the files that conflict. */
  merge(one, other) {
    let output;
    try {
      output = this.git(
        'merge-tree',
        '--write-tree',
        '--name-only',
        '--no-messages',
        '-z',
        one,
        other,
      );
    } catch (error) {
      if (error.status !== 1) throw error;
      output = error.stdout;
    }
    const [tree, ...paths] = output.split('\0').filter(Boolean);
    const commit = this.git('commit-tree', tree, '-p', one, '-p', other, '-m', 'Merge');
    return { commit, conflicts: paths.map(numberOf) };
  }
}
