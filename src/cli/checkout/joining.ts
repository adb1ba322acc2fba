import { join } from 'node:path';
import { canonicalName } from '../../protocol/project-name.js';
import { USER_FOLDERS } from '../system/environment.js';
import { readPrivateFile, writePrivateFile } from '../system/private-file.js';
import { findCheckout, type Checkout } from './checkout.js';
import { committedName, LONGEST_CLONE_CHAIN, sourceOf, type Project } from './project.js';
import { remotesOf } from './remote.js';

/** It is kept outside the clones, as a repository can bring any file of its own along. */
const CLONES_FILE = join(USER_FOLDERS.config, 'clones.json');

/** The project that each clone named when `init` was last run in it, by the clone's git folder. */
const readClones = (): Record<string, string | undefined> =>
  readPrivateFile(CLONES_FILE, 'run `agent-mail init` again') ?? {};

/** Notes that the person has run `init` in this clone, and so trusts it with this project, or with none. */
export function noteInit({ commonDir }: Checkout, name: string | undefined): void {
  const clones = readClones();
  if (clones[commonDir] !== name) writePrivateFile(CLONES_FILE, { ...clones, [commonDir]: name });
}

export function belongsTo(checkout: Checkout, name: string, clones = 0): boolean {
  if (readClones()[checkout.commonDir] === name) return true;
  return remotesOf(checkout, { onlyPlain: true }).some((remote) => {
    const source = clones < LONGEST_CLONE_CHAIN && sourceOf(remote);
    return remote === canonicalName(name) || (source && belongsTo(source, name, clones + 1));
  });
}

/**
 * Whether the user's install may act in a checkout. Any repository can name any project, so that
 * must be one of its remotes, or the person must have run `init` in the clone.
 */
export function mayJoin({ root, isWired }: Project): boolean {
  const checkout = isWired && root !== undefined ? findCheckout(root) : undefined;
  const name = checkout && committedName(checkout);
  return name !== undefined && belongsTo(checkout!, name);
}
