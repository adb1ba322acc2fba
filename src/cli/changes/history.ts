import type { FileChange } from '../../changes/changes.answers.js';
import { chunksOf, entry, groupBy, unique } from '../../common/collections.js';
import { namesIn } from '../checkout/git.js';
import { readPatch } from './patch.js';
import type { Repository } from './repository.js';
import { PATHS_PER_COMMAND } from './working-tree.js';

const [EARLIER_COMMITS, EARLIER_FILES, EARLIER_HASHES] = [50, 300, 100];

const pathsOf = (files: FileChange[]): string[] =>
  unique(files.flatMap(({ path, renamed_to = path }) => [path, renamed_to]));

const hashesOf = ({ result, hunks = [] }: FileChange): string[] =>
  [result ?? [], hunks.map(({ hash }) => hash)].flat();

/** What commits say. That never changes, so an answer is kept for as long as each round asks for it. */
export class History {
  private answers = new Map<string, { value: unknown }>();
  private lastRound = this.answers;

  constructor(private readonly repository: Repository) {}

  nextRound(): void {
    [this.lastRound, this.answers] = [this.answers, new Map<string, { value: unknown }>()];
  }

  /** Undefined also for a commit that this clone lacks. */
  mergeBase(a: string, b: string): string | undefined {
    return a === b
      ? a
      : this.remembered(['base', a, b], () => this.repository.git('merge-base', a, b));
  }

  /** What the target has done to these files since `base`. Undefined if that is not in its history here. */
  drift(base: string, tip: string, files: FileChange[]): FileChange[] | undefined {
    if (base === tip) return [];
    if (this.mergeBase(base, tip) !== base) return undefined;
    const { repository } = this;
    const wanted = new Set(pathsOf(files));
    const changed = this.remembered(['names', base, tip], () =>
      repository.names('diff-tree', ['-r', '-M', base, tip]),
    )?.filter((names) => names.some((path) => wanted.has(path)));
    return (
      changed &&
      chunksOf(changed, PATHS_PER_COMMAND).flatMap((some) =>
        this.remembered(['drift', base, tip, some], (): FileChange[] => {
          const patch = repository.patch('diff-tree', [base, tip, '--', ...some.flat()]);
          if (patch === undefined) return some.map(([path]) => ({ path, kind: 'unknown' }));
          return readPatch(patch, repository.hash);
        }),
      )
    );
  }

  /** Adds the hashes that the files had at the branch's commits, which another's work may be among. */
  withEarlier(files: FileChange[], base: string, head: string): FileChange[] {
    if (base === head || files.length === 0) return files;
    const first = files.slice(0, EARLIER_FILES);
    const paths = pathsOf(first);
    const mayHaveMoved = first.some(({ kind, renamed_to }) => renamed_to || kind === 'deleted');
    const versions = this.remembered(['earlier', base, head, paths, mayHaveMoved], () =>
      this.versionsOf(paths, base, head, mayHaveMoved),
    );
    return files.map((file) => {
      const present = new Set(hashesOf(file));
      const all = (versions.get(file.path) ?? []).flatMap((version) => {
        const hashes = hashesOf(version).filter((hash) => !present.has(hash));
        // The same text under another name is an earlier version too.
        return version.renamed_to === file.renamed_to
          ? hashes
          : [version.result ?? [], hashes].flat();
      });
      const earlier = unique(all).slice(0, EARLIER_HASHES);
      return earlier.length > 0 ? { ...file, earlier } : file;
    });
  }

  /** How the files differed from `base` at each of the branch's commits. */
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

  private remembered<T>(question: unknown[], ask: () => T): T {
    const key = JSON.stringify(question);
    return entry(this.answers, key, () => this.lastRound.get(key) ?? { value: ask() }).value as T;
  }
}
