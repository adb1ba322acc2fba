import { commonSpelling } from '../../common/folder-spellings.js';
import { canonicalName, isFolder } from '../../protocol/project-name.js';
import { needsGuard } from '../../protocol/resource.js';
import { fold } from './letter-case.js';

/** Precedes a bracket that was escaped. No input can hold it. */
export const ESCAPE = '\0';

/** What is wrong with a path, worded to follow it. */
export class PathError extends Error {}

/** Turns backslashes into separators, except in the pairs `\[…\]` and `\(…\)`. */
export function withSlashes(typed: string): string {
  return typed
    .replace(/(?<!\\\[)(?:\\\[)+[^\\/]*(?:\\\])+/g, (pair) => pair.replaceAll('\\', ESCAPE))
    .replace(/(?<!\\\()(?:\\\()+[^\\/]*(?:\\\))+/g, (pair) => pair.replaceAll('\\', ''))
    .replaceAll('\\', '/');
}

export const isAbsolute = (typed: string): boolean => isFolder(withSlashes(typed));

/** Makes an absolute path relative to the longest of the project's folders that holds it. */
export function withinProject(path: string, folders: string[]): string {
  if (!isFolder(path)) return path;
  const segments = commonSpelling(canonicalName(path)).split('/');
  const isParent = (folder: string[]): boolean =>
    folder.every(
      (name, index) => fold(name) === fold(segments[index]?.replaceAll(ESCAPE, '') ?? ESCAPE),
    );
  const depths = folders
    .map((folder) => commonSpelling(folder).replace(/\/$/, '').split('/'))
    .filter(isParent)
    .map(({ length }) => length);
  if (depths.length === 0) throw new PathError("is outside this project's folders");
  return ['.', ...segments.slice(Math.max(...depths))].join('/') + (path.endsWith('/') ? '/' : '');
}

export interface Resolved {
  names: string[];
  /** It ended in `/`, `.` or `..`. */
  isFolder: boolean;
}

/** Resolves `./`, `//` and `..` in a relative path. */
export function resolve(path: string): Resolved {
  if (path === '') throw new PathError('is empty');
  if (isFolder(path) || path.startsWith('~/'))
    throw new PathError("is outside this project's folders");
  if (path.startsWith('!'))
    throw new PathError('starts with !, but a reservation cannot exclude paths');
  const written = path.split('/');
  const names: string[] = [];
  for (const name of written) {
    if (name === '..' && names.pop() === undefined)
      throw new PathError("leaves the project's root");
    if (!/^\.{0,2}$/.test(name)) names.push(name);
  }
  return { names, isFolder: /^\.{0,2}$/.test(written.at(-1)!) };
}

/** Text that reads back as the same path. */
export function spell({ names, isFolder: endsInSlash }: Resolved): string {
  if (names.length === 0) return '.';
  const path = names.join('/') + (endsInSlash ? '/' : '');
  return isFolder(path) || needsGuard(path) ? `./${path}` : path;
}
