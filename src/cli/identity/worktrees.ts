import { digestOf } from '../system/short-digest.js';
import { findCheckout } from '../workspace/checkout.js';
import type { Notes } from './notes.js';

const WORKTREE = 'worktree-';

/** Notes for the watcher where a subagent works, if that is another worktree than the session's. */
export function noteWorktree(session: Notes<unknown>, root: string, cwd: string): void {
  const here = findCheckout(cwd);
  if (here && here.root !== root && here.commonDir === findCheckout(root)?.commonDir)
    session.claim(WORKTREE + digestOf(here.root), here.root);
}

export const subagentsWorktrees = (session: Notes<unknown>): string[] =>
  session.marks(WORKTREE).flatMap((mark) => session.textOf(mark) || []);
