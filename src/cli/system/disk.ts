import {
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
  type Stats,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { spellingsOf } from '../../common/folder-spellings.js';

/** Links can form a loop. */
const MOST_LINKS = 40;

/** For what a program can go without: a hook that forgets, and so repeats itself, is better than none. */
export function ifPossible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Undefined also for a path that cannot be looked at. */
export const statOf = (path: string): Stats | undefined =>
  ifPossible(() => statSync(path, { throwIfNoEntry: false }));

export const isFolder = (path: string): boolean => statOf(path)?.isDirectory() ?? false;

export const entriesOf = (folder: string): string[] => ifPossible(() => readdirSync(folder)) ?? [];

/** Undefined if it cannot be read. A missing file is the usual case, and an exception is slow. */
export const textIn = (file: string): string | undefined =>
  existsSync(file) ? ifPossible(() => readFileSync(file, 'utf8')) : undefined;

/** The path without symbolic links, though its end, or a link's, may not exist yet. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
    const folder = realPath(dirname(path), links);
    const target = links < MOST_LINKS ? ifPossible(() => readlinkSync(path)) : undefined;
    return target ? realPath(resolve(folder, target), links + 1) : join(folder, basename(path));
  }
}

/** As `realPath`, but a link at its end stays itself. */
export const withRealFolder = (path: string): string =>
  join(realPath(dirname(path)), basename(path));

/** A path with forward slashes as this system spells it, if Windows, WSL or Git Bash wrote it. */
export function onThisDisk(path: string): string {
  const hasItsTop = (spelling: string): boolean =>
    isAbsolute(spelling) && existsSync(spelling.split('/').slice(0, 3).join('/'));
  const spellings = spellingsOf(path.replace(/^\/\/\?\/(?=[a-z]:)/i, ''));
  return (spellings.length > 1 && spellings.find(hasItsTop)) || spellings[0]!;
}

/** The path from `root`, with forward slashes, unless it lies outside. */
export function below(root: string, path: string): string | undefined {
  const inner = relative(root, path);
  const isOutside = inner.split(sep)[0] === '..' || isAbsolute(inner);
  return isOutside ? undefined : inner.replaceAll(sep, '/') || '.';
}
