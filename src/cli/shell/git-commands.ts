import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { entry } from '../../common/collections.js';
import { findCheckout, type Checkout } from '../checkout/checkout.js';
import { namesIn, type Git } from '../checkout/git.js';
import { LIST_NAMES, newChanges } from '../checkout/new-changes.js';
import { statOf } from '../system/disk.js';
import { readArguments, type Arguments, type Effect, type GitAt } from './effects.js';
import { fileEffects } from './file-commands.js';
import { pathOf, UNKNOWN, type Step } from './script.js';

const EVERYTHING = [':/'];
const MOST_COMMITS = 50;

/** The options that take the next word, for each command that is looked at. */
const VALUED: Record<string, string> = {
  add: '',
  commit:
    'm message F file C reuse-message c reedit-message author date fixup squash t template trailer cleanup',
  checkout: 'b B orphan',
  switch: 'c C',
  restore: 's source',
  reset: '',
  stash: 'm message',
  clean: 'e exclude',
  rm: '',
  mv: '',
  revert: 'm mainline X strategy-option strategy',
  'cherry-pick': 'm mainline X strategy-option strategy',
};

/** What a script's earlier commands will have done to a checkout's index when it commits. */
interface Staging {
  added: string[];
  /** Whether what is staged now may have been unstaged by then. */
  isUnsure: boolean;
}

const unstage = (staging: Staging): Staging =>
  Object.assign(staging, { added: [], isUnsure: true });

/** One git command in one checkout. */
class GitCommand {
  constructor(
    private readonly step: Step,
    private readonly given: Arguments,
    private readonly git: Git,
    private readonly checkout: Checkout,
    private readonly staging: Staging,
  ) {}

  effectsOf(name: string): Effect[] {
    const { given, staging } = this;
    const { operands } = given;
    switch (name) {
      case 'add':
        if (!given.has('n', 'dry-run', 'p', 'patch')) staging.added.push(...this.added());
        return [];
      case 'rm':
        return this.removed();
      case 'commit':
        return given.has('dry-run') ? [] : this.as('commit', this.committed());
      case 'checkout':
      case 'switch':
        return this.checkedOut(name === 'checkout');
      case 'restore':
        if (given.has('S', 'staged')) unstage(staging);
        if (given.has('S', 'staged') && !given.has('W', 'worktree')) return [];
        return this.discarded(operands, given.valueOf('s', 'source'));
      case 'reset':
        if (!given.has('soft')) unstage(staging);
        return given.has('hard') ? this.discarded(EVERYTHING) : [];
      case 'stash':
        return this.stashed();
      case 'clean':
        if (!given.has('f', 'force') || given.has('n', 'dry-run', 'X', 'e', 'exclude')) return [];
        return this.as('discard', this.untracked(operands, given.has('d') || operands.length > 0));
      default:
        return given.has('continue') ? this.as('commit', this.committed()) : this.replayed(name);
    }
  }

  private as(kind: Effect['kind'], paths: string[], commit?: string): Effect[] {
    return paths.map((path) => ({ path: join(this.checkout.root, path), kind, commit }));
  }

  private changed(pathspecs: string[]): string[] {
    return newChanges(this.git, this.checkout, pathspecs) ?? [];
  }

  private untracked(pathspecs: string[], deep = true): string[] {
    const how = [
      '--others',
      '--exclude-standard',
      '--full-name',
      '-z',
      ...(deep ? [] : ['--directory']),
    ];
    return namesIn(this.git('ls-files', ...how, '--', ...pathspecs)).filter(
      (name) => !name.endsWith('/'),
    );
  }

  private added(): string[] {
    const { given } = this;
    if (given.operands.length === 0 && !given.has('A', 'all', 'u', 'update')) return [];
    const pathspecs = given.operands.length > 0 ? given.operands : EVERYTHING;
    return [
      ...this.changed(pathspecs),
      ...(given.has('u', 'update') ? [] : this.untracked(pathspecs)),
    ];
  }

  private removed(): Effect[] {
    const { operands } = this.given;
    if (operands.length === 0 || this.given.has('n', 'dry-run')) return [];
    const paths = namesIn(this.git('ls-files', '--full-name', '-z', '--', ...operands));
    if (!this.given.has('cached')) return this.as('write', paths);
    this.staging.added.push(...paths);
    return [];
  }

  private committed(): string[] {
    const { given, staging } = this;
    const named = given.has('a', 'all') ? EVERYTHING : given.operands;
    const ofFiles = named.length > 0 ? this.changed(named) : [];
    if (given.operands.length > 0 && !given.has('i', 'include')) return ofFiles;
    const staged = staging.isUnsure ? undefined : newChanges(this.git, this.checkout);
    return [...ofFiles, ...staging.added, ...(staged ?? [])];
  }

  /** The files that are named, and those in a named folder that have changes to lose. */
  private discarded(pathspecs: string[], source = 'HEAD'): Effect[] {
    if (pathspecs.length === 0 || source === UNKNOWN) return [];
    const changed = this.git('diff', ...LIST_NAMES, '--end-of-options', source, '--', ...pathspecs);
    const named = pathspecs
      .flatMap((each) => pathOf(this.step, each) ?? [])
      .filter((path) => statOf(path)?.isFile());
    return [
      ...this.as('discard', namesIn(changed)),
      ...named.map((path): Effect => ({ path, kind: 'discard' })),
    ];
  }

  private checkedOut(takesPaths: boolean): Effect[] {
    const { given } = this;
    const { operands } = given;
    const isPath = (word = UNKNOWN): boolean =>
      existsSync(pathOf(this.step, word) ?? '') || this.step.globs.includes(word);
    const isCommit = (word: string): boolean =>
      this.git('rev-parse', '--verify', '--quiet', `${word}^{commit}`) !== undefined;
    const commits = given.beforeDashes ?? (isPath(operands[0]) && !isCommit(operands[0]!) ? 0 : 1);
    if (takesPaths && operands.length > commits)
      return this.discarded(operands.slice(commits), commits > 0 ? operands[0] : undefined);
    return given.has('f', 'force', 'discard-changes') ? this.discarded(EVERYTHING) : [];
  }

  private stashed(): Effect[] {
    const { operands, beforeDashes } = this.given;
    const [action = 'push', ...rest] = beforeDashes === 0 ? ['push', ...operands] : operands;
    if (action !== 'push' && action !== 'save') return [];
    unstage(this.staging);
    const pathspecs = action === 'push' && rest.length > 0 ? rest : EVERYTHING;
    const untracked = this.given.has('u', 'include-untracked', 'a', 'all')
      ? this.untracked(pathspecs)
      : [];
    return [...this.discarded(pathspecs), ...this.as('discard', untracked)];
  }

  private replayed(name: string): Effect[] {
    const { operands } = this.given;
    const listing =
      operands.length > 0 &&
      this.git('rev-list', '--no-walk', '--end-of-options', ...operands, '--');
    return (listing ? listing.split('\n') : []).slice(0, MOST_COMMITS).flatMap((commit) => {
      const paths = namesIn(
        this.git('diff-tree', '-r', '--root', '--no-commit-id', ...LIST_NAMES, commit),
      );
      return name === 'revert' ? this.as('write', paths) : this.as('replay', paths, commit);
    });
  }
}

/** Follows the git commands of one script. */
export function gitEffects(gitAt: GitAt): (step: Step) => Effect[] {
  const stagings = new Map<string, Staging>();
  return (whole) => {
    const step = { ...whole, args: [...whole.args] };
    let name = step.args.shift();
    for (; name && /^(-[CcPp]|--no-[a-z-]+|--paginate)$/.test(name); name = step.args.shift()) {
      const value = /^-[Cc]$/.test(name) ? (step.args.shift() ?? UNKNOWN) : '';
      if (name === '-C') step.cwd = pathOf(step, value);
    }
    const [git, checkout] = step.cwd ? [gitAt(step.cwd), findCheckout(step.cwd)] : [];
    if (!name || !Object.hasOwn(VALUED, name) || !git || !checkout) return [];
    const given = readArguments(step.args, VALUED[name]);
    const staging = entry(stagings, checkout.root, () => ({ added: [], isUnsure: false }));
    const known = given.operands.filter((word) => !word.includes(UNKNOWN));
    // A path that cannot be told is left out. Any other word could change what the command means.
    const arePaths = ['add', 'rm', 'restore'].includes(name) || given.beforeDashes === 0;
    const isUnclear = known.length < given.operands.length && !(arePaths && known.length > 0);
    if (['reset', 'restore', 'stash'].includes(name) && isUnclear) unstage(staging);
    if (isUnclear || given.has('h', 'help', 'pathspec-from-file')) return [];
    given.operands = known;
    if (name === 'mv')
      return given.has('n', 'dry-run') ? [] : fileEffects({ ...step, program: name }, gitAt);
    return new GitCommand(step, given, git, checkout, staging).effectsOf(name);
  };
}
