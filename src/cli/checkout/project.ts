import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { onThisDisk, realPath } from '../system/disk.js';
import { variable } from '../system/environment.js';
import { wrongUsage } from '../system/failure.js';
import { readUntrustedFile } from '../system/read-text.js';
import {
  type Checkout,
  findCheckout,
  superprojectOf,
  usesJujutsu,
  worktreesOf,
} from './checkout.js';
import { remotesOf } from './remote.js';

/** Committed by `init`, so that every clone agrees on the project, whatever its remote. */
export const PROJECT_FILE = '.agent-mail.json';

/** How many clones of clones are followed. Two folders may be each other's remote. */
export const LONGEST_CLONE_CHAIN = 4;

export interface Project {
  /** What calls give as `project_path`. */
  name: string;
  /** The folder on this machine that paths are relative to. */
  root?: string;
  /** Whether `name` is a repository's, to which a start ties `root`. */
  isRepo?: boolean;
  /** Whether `init` has named it. */
  isWired?: boolean;
}

/** A worktree's branch may be older than the file, so another's counts too. */
export function projectFileOf(checkout: Checkout): string | undefined {
  const among = (roots: string[]): string | undefined =>
    roots.map((root) => join(root, PROJECT_FILE)).find(existsSync);
  return among([checkout.root, checkout.mainRoot]) ?? among(worktreesOf(checkout));
}

export function committedName(checkout: Checkout): string | undefined {
  const file = projectFileOf(checkout);
  return file && nameIn(file);
}

function nameIn(file: string): string {
  const text = readUntrustedFile(file);
  try {
    const { repo } = JSON.parse(text) as { repo: string };
    if (repo.trim()) return repo;
  } catch {
    // Reported below, as is a blank name.
  }
  throw wrongUsage(`${file} is not JSON of the form {"repo": "<name>"}.`, 'Mend or delete it.');
}

/** The checkout on this machine that a remote is, if it is one. */
export function sourceOf(remote: string): Checkout | undefined {
  const source = isAbsolute(remote) ? findCheckout(remote) : undefined;
  return source?.root === remote ? source : undefined;
}

export function projectOf(checkout: Checkout, clones = 0): Project {
  const { root, mainRoot } = checkout;
  const committed = committedName(checkout);
  if (committed) return { name: committed, root, isRepo: true, isWired: true };
  const [remote] = remotesOf(checkout);
  if (!remote) return { name: mainRoot, root };
  const source = sourceOf(remote);
  if (source && clones < LONGEST_CLONE_CHAIN)
    return { ...projectOf(source, clones + 1), root, isWired: false };
  return { name: remote, root, isRepo: true };
}

/** A submodule's files are also its superproject's, and go by those names, unless it alone is wired up. */
function owningCheckout(checkout: Checkout): Checkout {
  const parent = superprojectOf(checkout);
  const owner = parent && owningCheckout(parent);
  return owner && (projectFileOf(owner) || !projectFileOf(checkout)) ? owner : checkout;
}

/** A folder with the files that `init` wrote and no git, such as a Jujutsu workspace. Its edits can still be checked. */
function projectWithoutGit(folder: string): Project | undefined {
  const file = join(folder, PROJECT_FILE);
  if (existsSync(file)) return { name: nameIn(file), root: folder, isRepo: true, isWired: true };
  const isTop = dirname(folder) === folder || usesJujutsu(folder);
  return isTop ? undefined : projectWithoutGit(dirname(folder));
}

/** The project that was named, by flag or variable, or else that of the checkout around `cwd`. */
export function findProject(cwd: string, given?: string): Project | undefined {
  // A client that does not know an editor's variable passes it on as it is written.
  const named = given ?? (variable('AGENT_MAIL_PROJECT')?.replace(/^\$\{\w+\}$/, '') || undefined);
  const local = named && onThisDisk(named.replaceAll('\\', '/'));
  const path = resolve(cwd, local ?? '.');
  const isFolder = local && (local.startsWith('.') || (isAbsolute(local) && existsSync(path)));
  const checkout = findCheckout(isFolder ? path : cwd);
  if (isFolder && checkout?.root !== realPath(path)) {
    const wired = checkout ? undefined : projectWithoutGit(realPath(path));
    return wired?.root === realPath(path) ? wired : { name: path, root: realPath(path) };
  }
  const owner = checkout && owningCheckout(checkout);
  if (named === undefined || isFolder)
    return owner ? projectOf(owner) : projectWithoutGit(realPath(path));
  return { name: named, root: owner?.root, isWired: Boolean(owner && projectFileOf(owner)) };
}
