import { createHmac } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { FileChange, Lines } from '../../changes/changes.answers.js';
import { chunksOf, unique } from '../../common/collections.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Checkout } from '../checkout/checkout.js';
import { gitIn, namesIn, type Git } from '../checkout/git.js';
import { readListing, readPatch, type Hasher } from './patch.js';

/** A longer patch is read in parts. */
const PATCH_BYTES = 32 * 1024 * 1024;
/** Git takes a larger file for binary, and so puts none of it in a patch. */
export const LARGEST_COMPARED = 8 * 1024 * 1024;
export const PATHS_PER_COMMAND = 100;
/** How often a patch that fails is halved, to find the files that make it fail. */
const MOST_HALVINGS = 20;
const TIMEOUT_MS = 120_000;

/** A partial clone must not fetch what it lacks. */
const OFFLINE = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };
const VARIABLES = { ...OFFLINE, GIT_DIFF_OPTS: '', GIT_LITERAL_PATHSPECS: '1' };

/** Git LFS's filter would store a copy of each file that it reads. */
const SETTINGS = [
  `core.bigFileThreshold=${LARGEST_COMPARED}`,
  'filter.lfs.process=',
  'filter.lfs.clean=',
  'filter.lfs.required=false',
].flatMap((setting) => ['-c', setting]);

/** Hunks as a merge would find them, whatever the user's settings. With -U0, git would cut the files' common end first. */
const AS_A_MERGE =
  '-p -U1 -D -M --full-index --histogram --no-indent-heuristic --no-prefix --no-ext-diff --no-textconv --ignore-submodules=dirty'.split(
    ' ',
  );

/** From a commit to the checkout's files, or to another commit. */
export type Span = [base: string, to?: string];

const commandFor = ([, to]: Span): string => (to ? 'diff-tree' : 'diff-index');
const commitsOf = ([base, to]: Span): string[] => (to ? [base, to] : [base]);

export const pathsIn = (files: FileChange[]): string[] =>
  unique(files.flatMap(({ path, renamed_to = path }) => [path, renamed_to]));

/** Reads one checkout with git's plumbing, which unlike `git diff` never writes the index. */
export class Repository {
  readonly git: Git;

  constructor(
    readonly checkout: Checkout,
    private readonly projectName: string,
    private readonly variables: NodeJS.ProcessEnv = {},
  ) {
    this.git = this.gitWith({});
  }

  readonly hash: Hasher = (text) =>
    createHmac('sha256', this.projectName).update(text, 'latin1').digest('hex').slice(0, 12);

  /** Gives `work` a temporary folder, and a repository that puts its new objects there. */
  inScratch<T>(work: (scratch: Repository, folder: string) => T): T {
    const folder = mkdtempSync(join(tmpdir(), 'agent-mail-'));
    const known = [
      join(this.checkout.commonDir, 'objects'),
      this.variables.GIT_OBJECT_DIRECTORY ?? [],
    ];
    const scratch = this.with({
      GIT_OBJECT_DIRECTORY: folder,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: known
        .flat()
        .map((each) => JSON.stringify(each))
        .join(delimiter),
    });
    try {
      return work(scratch, folder);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  with(variables: NodeJS.ProcessEnv): Repository {
    return new Repository(this.checkout, this.projectName, { ...this.variables, ...variables });
  }

  /** Merges several bases into one commit, conflict markers and all, as git does before a merge. It needs git 2.38. */
  mergedBases([first, ...others]: string[]): string | undefined {
    const settings = [
      'merge.directoryRenames=false',
      'user.name=agent-mail',
      'user.email=agent-mail',
    ].flatMap((each) => ['-c', each]);
    const git = this.gitWith({ alsoOk: 1 });
    return others.reduce((merged, base) => {
      const tree =
        merged && git(...settings, 'merge-tree', '--write-tree', merged, base)?.split('\n')[0];
      return tree && git(...settings, 'commit-tree', '-p', merged, '-p', base, '-m', 'Bases', tree);
    }, first);
  }

  /** The lines of a file from each opening conflict marker to the closing one. */
  markedIn(commit: string, path: string): Lines {
    const lines = this.git('cat-file', 'blob', `${commit}:${path}`)?.split('\n') ?? [];
    const numbers = lines.flatMap((line, at) => (/^(<{7,}|>{7,}) /.test(line) ? at + 1 : []));
    return chunksOf(numbers, 2).map(([first, last]) => [first!, last ?? first!]);
  }

  gitWith(options: Parameters<typeof gitIn>[1]): Git {
    const env = { ...VARIABLES, ...this.variables };
    const git = gitIn(this.checkout.root, { timeout: TIMEOUT_MS, env, ...options });
    return (...args) => git(...SETTINGS, ...args);
  }

  /** The commit that each name stands for, if this clone has one. */
  commitsAt(names: string[]): (string | undefined)[] {
    const input = names.map((name) => `${name}\n`).join('');
    const rows = this.gitWith({ input })('cat-file', '--batch-check')?.split('\n') ?? [];
    return names.map((_, at) => /^(\w+) commit \d+$/.exec(rows[at] ?? '')?.[1]);
  }

  /** Those of the files whose attribute has this value. */
  withAttribute(paths: string[], name: string, value: string): string[] {
    const git = this.gitWith({ input: paths.join('\0') });
    const answers = chunksOf(namesIn(git('check-attr', '-z', '--stdin', name)), 3);
    return answers.filter(([, , found]) => found === value).map(([path]) => path!);
  }

  /** For `readPatch`. */
  patch(command: string, operands: string[], input?: string): string | undefined {
    const git = this.gitWith({ input, encoding: 'latin1', maxBuffer: PATCH_BYTES });
    return git(command, ...AS_A_MERGE, ...operands);
  }

  /** The changed files, without their lines. */
  listing(span: Span): FileChange[] | undefined {
    const list = (renames: string): string | undefined =>
      this.git(
        commandFor(span),
        '-r',
        '--raw',
        '-z',
        renames,
        '--ignore-submodules=dirty',
        ...commitsOf(span),
      );
    // A partial clone may lack the texts by which git finds a file that was moved and changed.
    const listing = list('-M') ?? list('-M100%');
    return listing === undefined ? undefined : readListing(namesIn(listing), this.hash);
  }

  /** All the changes, with their lines. */
  changes(span: Span): FileChange[] | undefined {
    const patch = this.patch(commandFor(span), commitsOf(span));
    if (patch !== undefined) return readPatch(patch, this.hash);
    const listed = this.listing(span);
    return listed && this.withLines(span, listed);
  }

  /** A file whose lines cannot be read stays as it was listed, and hides no other's. */
  withLines(span: Span, listed: FileChange[]): FileChange[] {
    let halvings = 0;
    const read = (some: FileChange[]): FileChange[] => {
      const patch = this.patch(commandFor(span), [...commitsOf(span), '--', ...pathsIn(some)]);
      if (patch !== undefined) return readPatch(patch, this.hash);
      const canHalve = some.length > 1 && halvings++ < MOST_HALVINGS;
      return canHalve ? chunksOf(some, Math.ceil(some.length / 2)).flatMap(read) : some;
    };
    return chunksOf(listed.slice(0, LIMITS.reportFiles), PATHS_PER_COMMAND)
      .flatMap(read)
      .concat(listed.slice(LIMITS.reportFiles));
  }
}
