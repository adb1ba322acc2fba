import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { read, write } from '../cli/workbench.js';
import { range } from '../support/processes.js';

const FILES = 150;

/** Each file keeps its number through renames, and is a case of its own. */
export const numberOf = (path) => Number(/#(\d+)/.exec(path)[1]);
export const NUMBERS = range(FILES);

const nameOf = (number) =>
  [`src/#${number}.ts`, `文档/说明 #${number}.md`, `crlf/#${number}.txt`][number % 3];
const endingOf = (name) => (name.startsWith('crlf') ? '\r\n' : '\n');
const textOf = (name, lines) => lines.map((line) => line + endingOf(name)).join('');
const linesOf = (label) => range(14).map((at) => `${label} has line ${at}`);
const isAtFirst = (number) => number % 10 !== 0;

export const SHAPES = [
  'one base',
  'different bases',
  'stacked',
  'squashed',
  'stacked and squashed',
];

/** A repository with the branches `main`, `a` and `b`, changed at random. */
export class RandomHistory {
  written = 0;

  constructor(bench, random, shape) {
    const files = NUMBERS.filter(isAtFirst)
      .map(nameOf)
      .map((name) => [name, textOf(name, linesOf(name))]);
    Object.assign(this, { bench, random, root: bench.repository(Object.fromEntries(files)) });
    this.git('branch', 'a');
    this.commitOn('a', 0.6, 0.6);
    if (shape === 'different bases') this.commitOn('main', 0.5);
    this.git('branch', 'b', shape.startsWith('stacked') ? 'a' : 'main');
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

  /** Makes a commit for each share, which changes about that share of the files. */
  commitOn(branch, ...shares) {
    const { next, pick } = this.random;
    this.git('switch', branch);
    for (const share of shares) {
      const names = this.git('ls-files', '-z').split('\0').filter(Boolean);
      for (const number of NUMBERS.filter(() => next() < share)) {
        const name = names.find((each) => numberOf(each) === number);
        if (isAtFirst(number) && name)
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
    lines.splice(below(lines.length), removed, ...added);
    write(this.root, { [name]: textOf(name, lines) });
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
