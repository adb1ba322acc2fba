/** Where an agent works, or a report was made. */
export interface CheckoutPlace {
  host?: string | null;
  checkout?: string | null;
  checkout_id?: string | null;
}

/** Names and folders change, and clones share them, so they count only where either side has no id. */
export const isSamePlace = (a: CheckoutPlace, b: CheckoutPlace): boolean =>
  a.checkout_id && b.checkout_id
    ? a.checkout_id === b.checkout_id
    : a.host === b.host && a.checkout === b.checkout;

export type WorkPlace = CheckoutPlace & { clone?: string | null; branch: string };

/** What a report is of: a clone's branch, in whichever worktree; or a checkout that is on none, or has no id. */
export function workOf({ host, checkout, checkout_id, clone, branch }: WorkPlace): unknown[] {
  if (!checkout_id) return [host, checkout];
  return clone && branch ? ['branch', clone, branch] : [checkout_id];
}

export const withoutRemote = (name: string): string => name.replace(/^[^/]*\//, '');

/** Whether a clone's own branch is that target, which may be a remote's. */
export const isOnTarget = (branch: string, target: string): boolean =>
  [target, withoutRemote(target)].includes(branch);

/** One clone's `main` is another's `origin/main`, and a fork's `upstream/main`. */
export const isSameTarget = (a: string, b: string): boolean =>
  isOnTarget(a, b) || isOnTarget(withoutRemote(a), b);

/** Whether a text can only be a commit's id, or the beginning of one. */
export const isCommitId = (text: string): boolean => /^[0-9a-f]{7,64}$/i.test(text);
