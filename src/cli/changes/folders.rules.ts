// The conflicts that no one file shows.
import { basename, dirname } from 'node:path/posix';
import type { FileChange } from '../../changes/changes.answers.js';
import { newPathOf } from './overlap.rules.js';

/** The files below a folder, before either side's changes. */
export type FilesIn = (folder: string) => string[];

const foldersAbove = (path: string): string[] =>
  dirname(path) === '.' ? [] : [dirname(path), ...foldersAbove(dirname(path))];

/** As git counts it, a file that moves takes its folder along, and those above while the names below them stay. */
function foldersLeft(from: string, to: string): string[] {
  if (from === '.' || from === to) return [];
  const above = basename(from) === basename(to) ? foldersLeft(dirname(from), dirname(to)) : [];
  return [from, ...above];
}

/** What some changes do to the tree of folders. */
export class Layout {
  readonly newPaths: string[];
  private readonly newFolders: Set<string>;
  private readonly gone: Set<string>;
  private readonly left: Set<string>;

  /** `own` are those of the changes that the other side does not have too. */
  constructor(changes: FileChange[], own = changes) {
    const newPathsOf = (some: FileChange[]): string[] =>
      some.flatMap((each) => newPathOf(each) ?? []);
    this.newPaths = newPathsOf(own);
    this.newFolders = new Set(newPathsOf(changes).flatMap(foldersAbove));
    const away = changes.filter(({ kind, renamed_to }) => renamed_to || kind === 'deleted');
    this.gone = new Set(away.map(({ path }) => path));
    this.left = new Set(
      own.flatMap(({ path, renamed_to }) =>
        renamed_to ? foldersLeft(dirname(path), dirname(renamed_to)) : [],
      ),
    );
  }

  /** Whether git would stop at another side's new file: it is in a folder that has moved here, or has a new folder's name. */
  refuses(path: string, filesIn: FilesIn): boolean {
    const folder = dirname(path);
    if (this.newFolders.has(path)) return true;
    if (!this.left.has(folder) || this.newFolders.has(folder)) return false;
    return filesIn(folder).every((file) => this.gone.has(file));
  }
}

/** The new files of either side that the other refuses. */
export const misplaced = (a: Layout, b: Layout, filesIn: FilesIn): string[] => [
  ...a.newPaths.filter((path) => b.refuses(path, filesIn)),
  ...b.newPaths.filter((path) => a.refuses(path, filesIn)),
];
