import { createHmac } from 'node:crypto';
import type { Checkout } from '../checkout/checkout.js';
import { gitIn, namesIn, type Git } from '../checkout/git.js';
import type { Hasher } from './patch.js';

/** A longer patch is not read: its files are reported by their paths. */
const PATCH_BYTES = 32 * 1024 * 1024;
const TIMEOUT_MS = 120_000;

/** A partial clone must not fetch what it lacks. */
const OFFLINE = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };
const VARIABLES = { ...OFFLINE, GIT_DIFF_OPTS: '', GIT_LITERAL_PATHSPECS: '1' };

/** Hunks as a merge would find them, whatever the user's settings. */
const AS_A_MERGE =
  '-p -U0 -D -M --full-index --histogram --no-indent-heuristic --no-prefix --no-ext-diff --no-textconv --ignore-submodules=dirty'.split(
    ' ',
  );

/** A changed file's path before and after. */
export type Names = [from: string, to: string];

type Diff = 'diff-index' | 'diff-tree';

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

  withIndex(file: string): Repository {
    return new Repository(this.checkout, this.projectName, { GIT_INDEX_FILE: file });
  }

  gitWith(options: Parameters<typeof gitIn>[1]): Git {
    const env = { ...VARIABLES, ...this.variables };
    return gitIn(this.checkout.root, { timeout: TIMEOUT_MS, env, ...options });
  }

  /** The commit that each name stands for, if this clone has one. */
  commitsAt(names: string[]): (string | undefined)[] {
    const input = names.map((name) => `${name}\n`).join('');
    const rows = this.gitWith({ input })('cat-file', '--batch-check')?.split('\n') ?? [];
    return names.map((_, at) => /^(\w+) commit \d+$/.exec(rows[at] ?? '')?.[1]);
  }

  /** For `readPatch`. */
  patch(command: Diff, operands: string[], input?: string): string | undefined {
    const git = this.gitWith({ input, encoding: 'latin1', maxBuffer: PATCH_BYTES });
    return git(command, ...AS_A_MERGE, ...operands);
  }

  names(command: Diff, operands: string[]): Names[] | undefined {
    const listing = this.git(
      command,
      '-z',
      '--name-status',
      '--ignore-submodules=dirty',
      ...operands,
    );
    if (listing === undefined) return undefined;
    const [words, names] = [namesIn(listing), [] as Names[]];
    for (let at = 0; at < words.length; at++) {
      const isRename = words[at]!.startsWith('R');
      const from = words[++at]!;
      names.push([from, isRename ? words[++at]! : from]);
    }
    return names;
  }
}
