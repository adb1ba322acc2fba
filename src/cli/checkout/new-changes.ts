import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from './checkout.js';
import { namesIn, type Git } from './git.js';

/** Git keeps these while a merge, a squash, a cherry-pick or a rebase waits for its commit. */
const REPLAYING = [
  'MERGE_HEAD',
  'SQUASH_MSG',
  'CHERRY_PICK_HEAD',
  'MERGE_MSG',
  'rebase-merge',
  'rebase-apply',
];

export const isReplaying = ({ gitDir }: Checkout): boolean =>
  REPLAYING.some((name) => existsSync(join(gitDir, name))) &&
  !existsSync(join(gitDir, 'REVERT_HEAD'));

/** The commits and trees whose work is being taken over. Some may not exist. */
function sourcesOf(git: Git, checkout: Checkout): string[] {
  // After `git reset --soft`, which is how commits are squashed by hand.
  const isUndone =
    existsSync(join(checkout.gitDir, 'ORIG_HEAD')) &&
    git('merge-base', '--is-ancestor', 'HEAD', 'ORIG_HEAD') !== undefined;
  const undone = isUndone ? ['ORIG_HEAD'] : [];
  if (!isReplaying(checkout)) return undone;
  const listed = (name: string, commit: RegExp): string[] => {
    const file = join(checkout.gitDir, name);
    return (existsSync(file) && readFileSync(file, 'utf8').match(commit)) || [];
  };
  return [
    ...undone,
    ...listed('MERGE_HEAD', /^[0-9a-f]+$/gm),
    ...listed('SQUASH_MSG', /(?<=^commit )[0-9a-f]+/m),
    'CHERRY_PICK_HEAD',
    'REBASE_HEAD',
    // What git merged by itself, where both sides changed a file.
    'AUTO_MERGE',
  ];
}

export const LIST_NAMES = ['--name-only', '--no-renames', '--no-relative', '-z'];

/**
 * The paths, from the root, that a commit would change: of the index, or of the files that
 * `pathspecs` name. Both ends of a rename count. What is taken over from other commits does not.
 */
export function newChanges(
  git: Git,
  checkout: Checkout,
  pathspecs?: string[],
): string[] | undefined {
  const against = (...commit: string[]): string | undefined =>
    git(
      'diff',
      ...LIST_NAMES,
      ...(pathspecs ? [] : ['--cached']),
      ...commit,
      '--',
      ...(pathspecs ?? []),
    );
  const listing = pathspecs ? against('HEAD') : against();
  if (listing === undefined) return undefined;
  let paths = namesIn(listing);
  for (const source of paths.length > 0 ? sourcesOf(git, checkout) : []) {
    const others = against(source);
    const differing = new Set(namesIn(others));
    if (others !== undefined) paths = paths.filter((path) => differing.has(path));
  }
  return paths;
}
