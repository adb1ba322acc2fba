import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { unique } from '../../common/collections.js';
import { onThisDisk, realPath, statOf } from '../system/disk.js';
import { gitFact } from './git.js';

export interface Checkout {
  root: string;
  /** The first of the repository's worktrees, or its own folder if it is bare. */
  mainRoot: string;
  gitDir: string;
  /** The part of `gitDir` that all worktrees share. */
  commonDir: string;
}

/** Where one of git's one-line files points. */
function pointedTo(file: string): string | undefined {
  if (!statOf(file)?.isFile()) return undefined;
  const path = readFileSync(file, 'utf8').replace('gitdir:', '').trim();
  return realPath(resolve(dirname(file), onThisDisk(path)));
}

function checkoutAt(root: string): Checkout | undefined {
  const dotGit = join(root, '.git');
  if (!existsSync(dotGit)) return undefined;
  const gitDir = pointedTo(dotGit) ?? dotGit;
  // Like git, pass over an empty folder of that name.
  if (gitDir === dotGit && !existsSync(join(gitDir, 'HEAD'))) return undefined;
  const commonDir = pointedTo(join(gitDir, 'commondir')) ?? gitDir;
  // Linked worktrees can derive `mainRoot` only from the common git folder. So once any exist, the main checkout
  // derives it in that way too.
  const isAlone = commonDir === gitDir && !existsSync(join(commonDir, 'worktrees'));
  const shared = basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
  return { root, mainRoot: isAlone ? root : shared, gitDir, commonDir };
}

export const usesJujutsu = (root: string): boolean => existsSync(join(root, '.jj'));

/** The checkouts around a path, innermost first. It reads git's files, as starting git would slow each hook. */
export function checkoutsAround(path: string): Checkout[] {
  const found: Checkout[] = [];
  for (let root = realPath(resolve(path)); ; root = dirname(root)) {
    const checkout = checkoutAt(root);
    if (checkout) found.push(checkout);
    // A Jujutsu workspace without git is no part of a checkout around it.
    if (dirname(root) === root || (!checkout && usesJujutsu(root))) return found;
  }
}

export const findCheckout = (path: string): Checkout | undefined => checkoutsAround(path)[0];

/** The checkout that has this root, and none around it. */
export const checkoutWithRoot = (root: string | undefined): Checkout | undefined =>
  root === undefined ? undefined : checkoutAt(root);

/** The name of the worktrees in which landings are checked. Nobody works there. */
export const WORKSHOP = 'agent-mail-landing';

/** The roots of the repository's worktrees, but for the first. */
export function worktreesOf({ commonDir }: Checkout): string[] {
  const folder = join(commonDir, 'worktrees');
  const links = existsSync(folder)
    ? readdirSync(folder)
        .filter((name) => !name.startsWith(WORKSHOP))
        .sort()
    : [];
  return links.flatMap((name) => pointedTo(join(folder, name, 'gitdir')) ?? []).map(dirname);
}

/** All of a clone's checkouts that are on this disk. */
export const checkoutsOf = (checkout: Checkout): Checkout[] =>
  unique([checkout.root, checkout.mainRoot, ...worktreesOf(checkout)]).flatMap(
    (root) => checkoutAt(root) ?? [],
  );

/** The checkout of which this one is a submodule. */
export function superprojectOf({ root }: Checkout): Checkout | undefined {
  const outer = findCheckout(dirname(root));
  if (!outer || !existsSync(join(outer.root, '.gitmodules'))) return undefined;
  return gitFact(root, 'rev-parse', '--show-superproject-working-tree') ? outer : undefined;
}

/** Empty if it is on none. */
export function branchOf({ root, gitDir }: Checkout): string {
  const head = join(gitDir, 'HEAD');
  const branch =
    existsSync(head) && /^ref: refs\/heads\/(.+)/.exec(readFileSync(head, 'utf8'))?.[1];
  // A repository that keeps its refs in a table has this in their place.
  return (branch === '.invalid' ? gitFact(root, 'branch', '--show-current') : branch) || '';
}
