import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

export interface Checkout {
  root: string;
  /** The first of the repository's worktrees, or its own folder if it is bare. */
  mainRoot: string;
}

/** The path without symbolic links, though its end may not exist yet. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

function mainRootOf(root: string): string {
  const dotGit = join(root, '.git');
  if (statSync(dotGit).isDirectory()) return root;
  const gitDir = resolve(root, readFileSync(dotGit, 'utf8').replace('gitdir:', '').trim());
  const pointer = join(gitDir, 'commondir');
  // A submodule's .git is a file too, but it is no worktree of anything.
  if (!existsSync(pointer)) return root;
  const common = realPath(resolve(gitDir, readFileSync(pointer, 'utf8').trim()));
  return basename(common) === '.git' ? dirname(common) : common;
}

/** The git checkout around a path. It reads git's files, as starting git would slow each hook. */
export function findCheckout(path: string): Checkout | undefined {
  for (let root = realPath(resolve(path)); ; root = dirname(root)) {
    if (existsSync(join(root, '.git'))) return { root, mainRoot: mainRootOf(root) };
    if (dirname(root) === root) return undefined;
  }
}
