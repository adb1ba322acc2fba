import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from './checkout.js';
import { type Git, gitIn, namesIn } from './git.js';

/** Git keeps one of these files while a merge, a squash, a cherry-pick, a revert or a rebase waits for its commit. */
const WAITING = ['MERGE_HEAD', 'SQUASH_MSG', 'MERGE_MSG', 'rebase-merge', 'rebase-apply'];

/** Git is asked, because under reftable such refs are no files. */
const hasRef = (git: Git, name: string): boolean =>
  git('rev-parse', '--verify', '--quiet', name) !== undefined;

const isWaiting = (gitDir: string): boolean =>
  WAITING.some((name) => existsSync(join(gitDir, name)));

export const isReplaying = ({ root, gitDir }: Checkout, git = gitIn(root)): boolean =>
  isWaiting(gitDir) ? !hasRef(git, 'REVERT_HEAD') : hasRef(git, 'CHERRY_PICK_HEAD');

/** The files on whose conflicts git has stopped, until their resolution is committed. */
export function conflictedIn({ root, gitDir }: Checkout): Set<string> {
  const entries = gitIn(root)(
    'ls-files',
    '-z',
    '--unmerged',
    ...(isWaiting(gitDir) ? ['--resolve-undo'] : []),
  );
  return new Set(namesIn(entries).map((each) => join(root, each.slice(each.indexOf('\t') + 1))));
}

/** The commits and trees whose work is being taken over. Some may not exist. */
function sourcesOf(git: Git, checkout: Checkout): string[] {
  // After `git reset --soft`, which is how commits are squashed by hand.
  const isUndone = git('merge-base', '--is-ancestor', 'HEAD', 'ORIG_HEAD') !== undefined;
  const undone = isUndone ? ['ORIG_HEAD'] : [];
  if (!isReplaying(checkout, git)) return undone;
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
