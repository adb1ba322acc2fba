import type { FileChange } from '../../changes/changes.answers.js';
import { entry, groupBy, unique } from '../../common/collections.js';
import { namesIn } from '../checkout/git.js';
import { isWithin } from '../system/clock.js';
import type { Hashes } from './findings.rules.js';
import { readPatch } from './patch.js';
import type { Branch } from './refs.js';
import { pathsIn, type Repository } from './repository.js';

const [EARLIER_COMMITS, EARLIER_FILES] = [50, 300];

/** No branch's own line is longer, to speak of. */
const MOST_COMMITS = 20_000;

/** A question that git could not answer is asked again after this, as a fetch may have brought the commit. */
const UNANSWERED_MS = 30_000;

interface Remembered {
  value: unknown;
  at: number;
}

/** An entry of a reflog. */
export interface Logged {
  commit: string;
  note: string;
}

const linesIn = (text = ''): string[] => text.split('\n').filter(Boolean);

const hashesOf = ({ result, hunks = [] }: FileChange): string[] =>
  [result ?? [], hunks.map(({ hash }) => hash)].flat();

/** What commits say. That never changes, so an answer is kept for as long as each round asks for it. */
export class History {
  private answers = new Map<string, Remembered>();
  private lastRound = this.answers;

  constructor(private readonly repository: Repository) {}

  nextRound(): void {
    [this.lastRound, this.answers] = [this.answers, new Map<string, Remembered>()];
  }

  /** The latest commits that both descend from. After merges that cross, there are several. */
  mergeBases(a: string, b: string): string[] {
    if (a === b) return [a];
    return linesIn(
      this.remembered(['bases', a, b], () => this.repository.git('merge-base', '--all', a, b)),
    );
  }

  /** Undefined also for a commit that this clone lacks. */
  mergeBase(a: string, b: string): string | undefined {
    return this.mergeBases(a, b)[0];
  }

  /** Whether `tip` is that commit or descends from it. */
  contains(tip: string, commit: string): boolean {
    return this.mergeBase(commit, tip) === commit;
  }

  /** The commits of `head` that `tip` lacks, the newest first. With `--first-parent`, only those of its own line. */
  commits(head: string, tip: string, ...options: string[]): string[] {
    if (head === tip) return [];
    return this.remembered(['commits', head, tip, options], () =>
      linesIn(
        this.repository.git('rev-list', `-${MOST_COMMITS}`, ...options, head, `^${tip}`, '--'),
      ),
    );
  }

  /** Those of the branches that have a commit. */
  containing(commit: string, branches: Branch[]): Branch[] {
    const refs = this.remembered(['containing', commit, branches], () =>
      linesIn(
        this.repository.git(
          'for-each-ref',
          '--format=%(refname)',
          '--contains',
          commit,
          ...branches.map(({ ref }) => ref),
        ),
      ),
    );
    return branches.filter(({ ref }) => refs.includes(ref));
  }

  /** What git has noted of each change to a ref, the newest first. `since` stands for when it may have changed. */
  reflog(ref: string, since: string): Logged[] {
    const options = ['--walk-reflogs', '--no-show-signature', '--format=%H %gs'];
    return this.remembered(['reflog', ref, since], () =>
      linesIn(this.repository.git('log', ...options, ref, '--')).map((line) => {
        const [commit, ...words] = line.split(' ');
        return { commit: commit!, note: words.join(' ') };
      }),
    );
  }

  /** Those of the files that git merges by keeping both sides' lines, as at this commit. */
  unions(paths: string[], head: string): string[] {
    if (paths.length === 0) return [];
    return this.remembered(['unions', paths, head], () =>
      this.repository.withAttribute(paths, 'merge', 'union'),
    );
  }

  /** The files below a folder. */
  filesIn(commit: string, folder: string): string[] {
    return this.remembered(['files', commit, folder], () =>
      namesIn(
        this.repository.git('ls-tree', '-r', '-z', '--name-only', commit, '--', `${folder}/`),
      ),
    );
  }

  /** The files that differ, without their lines. Undefined if this clone lacks either commit. */
  listing(from: string, to: string): FileChange[] | undefined {
    return from === to
      ? []
      : this.remembered(['listing', from, to], () => this.repository.listing([from, to]));
  }

  /** How two commits differ, in these files or else in all. */
  changes(from: string, to: string, files?: FileChange[]): FileChange[] | undefined {
    const wanted = files && new Set(pathsIn(files));
    const listed = this.listing(from, to)?.filter(
      ({ path, renamed_to = path }) => !wanted || wanted.has(path) || wanted.has(renamed_to),
    );
    return (
      listed &&
      this.remembered(['changes', from, to, pathsIn(listed)], () =>
        this.repository.withLines([from, to], listed),
      )
    );
  }

  /** What the target has done to these files since `base`. Undefined if that is not in its history here. */
  drift(base: string, tip: string, files: FileChange[]): FileChange[] | undefined {
    return this.contains(tip, base) ? this.changes(base, tip, files) : undefined;
  }

  /** The hashes of what a commit has changed in these files since it left `other`'s history. */
  hashesAt(commit: string, other: string, files: FileChange[]): Hashes {
    const base = this.mergeBase(commit, other);
    const changes = (base && this.changes(base, commit, files)) || [];
    return new Map(changes.map((change) => [change.path, hashesOf(change)]));
  }

  /** The hashes that the files have had at any of the commits from `base` to `tip`. */
  hashesUntil(tip: string, base: string, files: FileChange[]): Hashes {
    const first = files.slice(0, EARLIER_FILES);
    const paths = pathsIn(first);
    const mayHaveMoved = first.some(({ kind, renamed_to }) => renamed_to || kind === 'deleted');
    const versions = this.remembered(['earlier', base, tip, paths, mayHaveMoved], () =>
      this.versionsOf(paths, base, tip, mayHaveMoved),
    );
    return new Map([...versions].map(([path, each]) => [path, each.flatMap(hashesOf)]));
  }

  /** How the files differed from `base` at each commit. */
  private versionsOf(
    paths: string[],
    base: string,
    head: string,
    mayHaveMoved: boolean,
  ): Map<string, FileChange[]> {
    const { repository } = this;
    // A file that has moved may have had other names on its way.
    const touching = mayHaveMoved ? [] : ['--full-history', '--', ...paths];
    const commits =
      repository.git('rev-list', `-${EARLIER_COMMITS}`, head, `^${base}`, ...touching) ?? '';
    // Each line gives a commit a parent to be compared with.
    const input = commits.replace(/\S+/g, `$& ${base}`) + '\n';
    const renames = '--stdin --no-commit-id -r -M -z --name-only --diff-filter=R'.split(' ');
    const passing = mayHaveMoved ? repository.gitWith({ input })('diff-tree', ...renames) : '';
    const names = unique([...paths, ...unique(namesIn(passing)).slice(0, EARLIER_FILES)]);
    const patches = repository.patch('diff-tree', ['--stdin', '--', ...names], input) ?? '';
    const changes = patches
      .split(/\n[0-9a-f]{40,64}(?=\n)/)
      .flatMap((each) => readPatch(each, repository.hash));
    return groupBy(changes, ({ path }) => path);
  }

  /** `question` must hold all that the answer depends on. */
  remembered<T>(question: unknown[], ask: () => T): T {
    const key = JSON.stringify(question);
    return entry(this.answers, key, () => {
      const last = this.lastRound.get(key);
      const stands = last && (last.value !== undefined || isWithin(UNANSWERED_MS, last.at));
      return stands ? last : { value: ask(), at: Date.now() };
    }).value as T;
  }
}
