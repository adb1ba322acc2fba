import { join } from 'node:path';
import { checkoutWithRoot } from '../../checkout/checkout.js';
import { tracked } from '../../checkout/git.js';
import { isFolder } from '../../system/disk.js';
import { findLauncher } from '../launcher.js';
import type { Placed } from '../plan.js';
import { GitHooks, isExecutable } from './git-hooks.js';
import { guardScript } from './guard-script.js';
import { managersIn } from './hook-managers.js';

/** Where the guard of one checkout belongs. */
export interface GuardPlaces {
  root: string;
  wanted: Placed[];
  /** The one of those that git will run at a commit here, once it is written. */
  running?: Placed;
  /** Why there is none. */
  trouble?: string;
  /** Where it is, and no longer belongs. */
  stale: Placed[];
}

function placesIn(root: string, isSubmodule: boolean): GuardPlaces {
  const hooks = new GitHooks(root);
  const script = (path: string): Placed =>
    guardScript(path, isSubmodule ? findLauncher() : undefined);
  // A submodule's tracked files are another repository's.
  const managers = isSubmodule ? [] : managersIn(root);
  const husky =
    hooks.huskyScript ??
    (isFolder(join(root, '.husky')) ? join(root, '.husky/pre-commit') : undefined);
  // Those that are not installed yet count too: they will replace whatever is in git's own folder.
  const wanted = [
    ...managers.map(({ part }) => part),
    ...(husky && !isSubmodule ? [script(husky)] : []),
  ];

  let running = managers.find(({ signature }) => hooks.isWrittenBy(signature))?.part;
  let trouble: string | undefined;
  if (hooks.huskyScript) {
    if (isSubmodule) trouble = 'Husky runs its hooks. Run `agent-mail init` in it.';
    else if (isExecutable(hooks.preCommit)) running = wanted.at(-1);
    else
      trouble = `Husky is not installed in this worktree: ${hooks.folder} is missing. Run \`npm install\`.`;
  } else if (!running) {
    const slot = hooks.freeSlot();
    if (slot) wanted.push((running = script(slot)));
    else
      trouble = `No hook in ${hooks.folder} can take it unchanged. Have pre-commit run \`agent-mail guard\`, and fail if that exits 1.`;
  }
  const stale = hooks.holdingGuard().filter((path) => !wanted.some((part) => part.path === path));
  return { root, wanted, running, trouble, stale: stale.map(script) };
}

const submodulesIn = (root: string): string[] =>
  tracked(root, 'submodules')
    .map((path) => join(root, path))
    .filter(checkoutWithRoot)
    .flatMap((folder) => [folder, ...submodulesIn(folder)]);

/** Those of a checkout, and then of each of its submodules, which have hooks of their own. */
export const guardPlaces = (root: string): GuardPlaces[] => [
  placesIn(root, false),
  ...submodulesIn(root).map((folder) => placesIn(folder, true)),
];
