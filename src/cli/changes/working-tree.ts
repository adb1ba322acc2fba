import { cpSync, lstatSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { FileChange } from '../../changes/changes.answers.js';
import { chunksOf } from '../../common/collections.js';
import { namesIn } from '../checkout/git.js';
import { statOf } from '../system/disk.js';
import { wrongUsage } from '../system/failure.js';
import { LfsFiles } from './lfs.js';
import { onceEach } from './patch.js';
import { LARGEST_COMPARED, PATHS_PER_COMMAND, type Repository } from './repository.js';

/** New files beyond these are not read, and so cannot be compared with another checkout's. */
const [MOST_READ, LARGEST_READ] = [1000, 1024 * 1024];

interface NewFile {
  path: string;
  /** Changes when the file does. */
  stamp: string;
  isRead: boolean;
  isLink: boolean;
}

/** What a checkout's files have that a commit has not, whether committed, staged or neither. */
export class WorkingTree {
  /** The blobs of new files, by their stamps. */
  private blobs = new Map<string, string>();

  private readonly lfs: LfsFiles;

  constructor(private readonly repository: Repository) {
    this.lfs = new LfsFiles(repository);
  }

  /** New files that are ignored are not even read. */
  changesSince(base: string, isIgnored: (path: string) => boolean): FileChange[] {
    const tracked = this.trackedSince(base, this.repository);
    const fresh = this.newFiles(isIgnored);
    const readable = fresh.filter(({ isRead }) => isRead);
    const mayHaveMoved = readable.length > 0 && tracked.some(({ kind }) => kind === 'deleted');
    const withMoves = mayHaveMoved ? this.asIfAdded(readable, base) : undefined;
    const untracked = this.added(withMoves ? fresh.filter(({ isRead }) => !isRead) : fresh);
    const changes = this.lfs.asPointers(onceEach([...(withMoves ?? tracked), ...untracked]));
    return changes.map((change) =>
      this.isTooLarge(change) ? { ...change, kind: 'unknown' } : change,
    );
  }

  /** Git has called it binary without looking, so it may be text that merges. */
  private isTooLarge({ kind, path, renamed_to = path }: FileChange): boolean {
    if (kind !== 'binary' || this.lfs.has(renamed_to)) return false;
    return (statOf(join(this.repository.checkout.root, renamed_to))?.size ?? 0) > LARGEST_COMPARED;
  }

  private trackedSince(base: string, repository: Repository): FileChange[] {
    const changes = repository.changes([base]);
    if (!changes) throw wrongUsage("git cannot list this checkout's changes.", 'Try `git status`.');
    return changes;
  }

  private newFiles(isIgnored: (path: string) => boolean): NewFile[] {
    const { git, checkout } = this.repository;
    // What ends in a slash is a repository of its own.
    return namesIn(git('ls-files', '--others', '--exclude-standard', '-z'))
      .filter((path) => !path.endsWith('/') && !isIgnored(path))
      .map((path, at) => {
        const stat =
          at < MOST_READ
            ? lstatSync(join(checkout.root, path), { throwIfNoEntry: false })
            : undefined;
        const stamp = [checkout.root, path, stat?.size, stat?.ctimeMs].join();
        return {
          path,
          stamp,
          isRead: stat !== undefined && stat.isFile() && stat.size <= LARGEST_READ,
          isLink: stat?.isSymbolicLink() ?? false,
        };
      });
  }

  private added(files: NewFile[]): FileChange[] {
    const { git, hash } = this.repository;
    const unread = files.filter(({ isRead, stamp }) => isRead && !this.blobs.has(stamp));
    for (const some of chunksOf(unread, PATHS_PER_COMMAND)) {
      const blobs = git('hash-object', '--', ...some.map(({ path }) => path))?.split('\n');
      blobs?.forEach((blob, at) => this.blobs.set(some[at]!.stamp, blob));
    }
    for (const { path, stamp } of files.filter(
      (each) => each.isLink && !this.blobs.has(each.stamp),
    )) {
      const input = readlinkSync(join(this.repository.checkout.root, path));
      this.blobs.set(stamp, this.repository.gitWith({ input })('hash-object', '--stdin') ?? stamp);
    }
    const stamps = new Set(files.map(({ stamp }) => stamp));
    this.blobs = new Map([...this.blobs].filter(([stamp]) => stamps.has(stamp)));
    return files.map(({ path, stamp }) => ({
      path,
      kind: this.blobs.has(stamp) ? 'added' : 'unknown',
      result: hash(this.blobs.get(stamp) ?? stamp),
    }));
  }

  /** Git finds a plain `mv` only among files that it tracks, so they are added to a copy of the index. */
  private asIfAdded(files: NewFile[], base: string): FileChange[] | undefined {
    return this.repository.inScratch((scratch, folder) => {
      const index = join(folder, 'index');
      cpSync(join(this.repository.checkout.gitDir, 'index'), index, { preserveTimestamps: true });
      const copy = scratch.with({ GIT_INDEX_FILE: index });
      const git = copy.gitWith({ input: files.map(({ path }) => path).join('\0') });
      const quietly = ['-c', 'core.splitIndex=false', '-c', `core.hooksPath=${folder}`];
      const done = git(...quietly, 'add', '-N', '--pathspec-from-file=-', '--pathspec-file-nul');
      return done === undefined ? undefined : this.trackedSince(base, copy);
    });
  }
}
