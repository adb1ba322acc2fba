import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf, ifPossible, textIn } from '../system/disk.js';

const ID_FILE_PREFIX = 'agent-mail-id-';

/** Named after its folder's inode, so that a copy of the checkout gets an id of its own, and a move does not. */
const idFileIn = (gitDir: string): string =>
  join(gitDir, ID_FILE_PREFIX + statSync(gitDir, { bigint: true }).ino);

/** Also those that came with a copy. */
const idFilesIn = (gitDir: string): string[] =>
  entriesOf(gitDir)
    .filter((name) => name.startsWith(ID_FILE_PREFIX))
    .map((name) => join(gitDir, name));

/** Of hooks that write one at the same time, the first counts. */
export const storedId = (gitDir: string): string | undefined =>
  ifPossible(() => /^[0-9a-f]{16}$/m.exec(textIn(idFileIn(gitDir)) ?? '')?.[0]);

/** Those of a clone's worktrees, even of one whose folder is gone or out of sight. */
function worktreesIn(commonDir: string): string[] {
  const folder = join(commonDir, 'worktrees');
  return entriesOf(folder).map((name) => join(folder, name));
}

export const worktreeIds = (commonDir: string): (string | undefined)[] =>
  worktreesIn(commonDir).map(storedId);

export const idFilesOfClone = (commonDir: string): string[] =>
  [commonDir, ...worktreesIn(commonDir)].flatMap(idFilesIn);

/** What a checkout is known by, whatever its machine and its folder are called. Undefined if none can be stored. */
export function ensureId(gitDir: string): string | undefined {
  const stored = storedId(gitDir);
  if (stored) return stored;
  // Loading `node:crypto` would slow every hook.
  const id = process.getBuiltinModule('node:crypto').randomBytes(8).toString('hex');
  ifPossible(() => appendFileSync(idFileIn(gitDir), `\n${id}\n`));
  return storedId(gitDir);
}
