// What git's reflogs say of where a branch came from. Each lists its newest entry first.
import { unique } from '../../common/collections.js';
import type { Logged } from './history.js';

const [MOST_FORMER, MOST_REWRITES] = [20, 5];

/** Whether anything was committed on the branch in this clone. If not, it is a copy, as for a review. */
export const wasWorkedOn = (log: Logged[]): boolean =>
  log.some(({ note }) => /^(commit|cherry-pick|revert|rebase|am)\b/.test(note));

/** The tips that it has had and rewritten since. Where it only began, or was reset to, is another branch's work. */
export function formerTips(log: Logged[], branch: string, commits: string[]): string[] {
  const isOwn = ({ note }: Logged): boolean =>
    !/^(branch: (Created|Reset)|reset:|merge )/.test(note) || note.endsWith(`/${branch}`);
  const tips = unique(log.filter(isOwn).map(({ commit }) => commit));
  return tips.filter((tip) => !commits.includes(tip)).slice(0, MOST_FORMER);
}

/** The name that a branch was made from. HEAD's log tells what that was on, or else the first worktree's does. */
export function madeFrom(branch: string, logOf: (ref: string) => Logged[]): string | undefined {
  const born = logOf(`refs/heads/${branch}`).at(-1);
  const given = /^branch: Created from (\S+)$/.exec(born?.note ?? '')?.[1];
  if (given !== 'HEAD') return given;
  const moveIn = ({ note }: Logged): string[] =>
    /^checkout: moving from (\S+) to (\S+)$/.exec(note)?.slice(1) ?? [];
  const left = logOf('HEAD')
    .map(moveIn)
    .findLast(([, to]) => to === branch)?.[0];
  if (left) return left;
  const first = logOf('main-worktree/HEAD');
  const at = first.findLastIndex(({ commit }) => commit === born!.commit);
  return at < 0
    ? undefined
    : first
        .slice(at)
        .map(moveIn)
        .find(([, to]) => to)?.[1];
}

/** What a rebase or an amend has made of a commit that was on the branch, the latest first. A reset may have dropped it. */
export function rewritesOf(log: Logged[], commit: string): string[] {
  const since = log.slice(
    0,
    Math.max(
      0,
      log.findIndex((entry) => entry.commit === commit),
    ),
  );
  const kept = since.slice(since.findLastIndex(({ note }) => /^(reset:|branch:)/.test(note)) + 1);
  const rewritten = kept.filter(({ note }) => /^(rebase|pull|commit \(amend\))/.test(note));
  return rewritten.map((entry) => entry.commit).slice(0, MOST_REWRITES);
}
