import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FileChange } from '../../changes/changes.answers.js';
import { entry } from '../../common/collections.js';
import { changesText } from './overlap.rules.js';
import type { Repository } from './repository.js';

const [POINTER_START, LARGEST_POINTER] = ['version https://git-lfs', 1024];

/** Git reads Git LFS's files for us without their filter, so they are compared here, by their pointers. */
export class LfsFiles {
  /** The blob of each file's pointer, by what changes when the file does. */
  private blobs = new Map<string, string | undefined>();

  private stored = new Set<string>();

  constructor(private readonly repository: Repository) {}

  /** Whether one of the files that were last asked about is Git LFS's. */
  has(path: string): boolean {
    return this.stored.has(path);
  }

  /** The changes as they would be committed. A file that was only touched is none. */
  asPointers(changes: FileChange[]): FileChange[] {
    const { checkout, hash } = this.repository;
    const present = changes.filter(
      ({ kind, result }) => kind !== 'deleted' && (kind !== 'unknown' || !result),
    );
    if (present.length === 0 || !existsSync(join(checkout.commonDir, 'lfs'))) return changes;
    const paths = present.map(({ path, renamed_to = path }) => renamed_to);
    this.stored = new Set(this.repository.withAttribute(paths, 'filter', 'lfs'));
    const known = this.blobs;
    this.blobs = new Map();
    return changes.flatMap((change) => {
      const { path, kind, base, renamed_to } = change;
      const blob = this.has(renamed_to ?? path) && this.pointerBlob(renamed_to ?? path, known);
      if (!blob || !changesText(change)) return [change];
      const result = hash(blob);
      if (result === base && !renamed_to) return [];
      return [{ path, kind: kind === 'added' ? kind : 'binary', base, renamed_to, result }];
    });
  }

  /** Undefined for a file that is a pointer itself, as when it was never downloaded. */
  private pointerBlob(path: string, known: LfsFiles['blobs']): string | undefined {
    const file = join(this.repository.checkout.root, path);
    const found = lstatSync(file, { throwIfNoEntry: false });
    if (!found?.isFile() || found.size === 0) return undefined;
    if (found.size < LARGEST_POINTER && readFileSync(file, 'utf8').startsWith(POINTER_START))
      return undefined;
    const stamp = [path, found.size, found.ctimeMs].join();
    return entry(this.blobs, stamp, () => {
      const pointer = known.has(stamp)
        ? undefined
        : this.repository.git('lfs', 'pointer', `--file=${file}`);
      return pointer
        ? this.repository.gitWith({ input: `${pointer}\n` })('hash-object', '--stdin')
        : known.get(stamp);
    });
  }
}
