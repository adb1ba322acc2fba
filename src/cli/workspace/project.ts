import { existsSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import type { Contract, OperationName } from '../../api/contract.js';
import { variable } from '../environment.js';
import { isRefusal, wrongUsage } from '../failure.js';
import { readTextFile } from '../read-text.js';
import { findCheckout, realPath, type Checkout } from './checkout.js';

/** Committed by `init`, so that every clone agrees on the project, whatever its remote. */
export const PROJECT_FILE = '.agent-mail.json';

/** How many clones of clones are followed. Two folders may be each other's remote. */
const LONGEST_CLONE_CHAIN = 4;

export interface Project {
  /** What calls give as `project_path`. */
  name: string;
  /** The folder on this machine that paths are relative to. */
  root?: string;
  /** Whether `name` is a repository's, to which a start ties `root`. */
  isRepo?: boolean;
}

function committedName({ root, mainRoot }: Checkout): string | undefined {
  // A worktree's branch may be older than the file.
  const file = [root, mainRoot].map((folder) => join(folder, PROJECT_FILE)).find(existsSync);
  if (!file) return undefined;
  const text = readTextFile(file);
  try {
    const { repo } = JSON.parse(text) as { repo: string };
    if (repo.trim()) return repo;
  } catch {
    // Reported below, as is a blank name.
  }
  throw wrongUsage(`${file} is not JSON of the form {"repo": "<name>"}.`, 'Mend or delete it.');
}

export async function projectOf(checkout: Checkout, clones = 0): Promise<Project> {
  const { root, mainRoot } = checkout;
  const committed = committedName(checkout);
  if (committed) return { name: committed, root, isRepo: true };
  const remote = (await import('./remote.js')).remoteOf(checkout);
  if (!remote) return { name: mainRoot, root };
  const source = isAbsolute(remote) ? findCheckout(remote) : undefined;
  if (source?.root === remote && clones < LONGEST_CLONE_CHAIN)
    return { ...(await projectOf(source, clones + 1)), root };
  return { name: remote, root, isRepo: true };
}

/** The project that was named, by flag or variable, or else that of the checkout around `cwd`. */
export async function findProject(cwd: string, given?: string): Promise<Project | undefined> {
  const named = given ?? variable('AGENT_MAIL_PROJECT');
  const around = findCheckout(cwd);
  if (named === undefined) return around && projectOf(around);
  const path = resolve(cwd, named);
  const isFolder = named.startsWith('.') || (isAbsolute(named) && existsSync(path));
  if (!isFolder) return { name: named, root: around?.root };
  const checkout = findCheckout(path);
  const root = realPath(path);
  return checkout?.root === root ? projectOf(checkout) : { name: path, root };
}

/** Makes a call with the fields that name the project. */
export async function inProject<T>(
  { name, root, isRepo }: Project,
  operation: OperationName,
  call: (names: Pick<Contract['start_session']['input'], 'project_path' | 'repo'>) => Promise<T>,
): Promise<T> {
  if (!isRepo || !root) return call({ project_path: name });
  if (operation === 'start_session') return call({ project_path: root, repo: name });
  try {
    return await call({ project_path: name });
  } catch (error) {
    if (!isRefusal(error, 'unknown_project')) throw error;
    // A project that was started with curl may be known by its folder alone.
    return call({ project_path: root }).catch((second: unknown) => {
      throw isRefusal(second, 'unknown_project') ? error : second;
    });
  }
}
