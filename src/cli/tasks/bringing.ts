// What a checkout adds to a claim: how to get the code that the task builds on.

import { hostname } from 'node:os';
import { isCommitId } from '../../protocol/place.js';
import type { ClaimAnswer, InCheckout, Work } from '../../tasks/tasks.answers.js';
import { commitsOf, isWorkIn } from '../changes/landed-tasks.js';
import { checkoutWithRoot } from '../checkout/checkout.js';
import type { Clone } from './clone.js';

/** Each costs several git commands. */
const MOST_LOOKED_UP = 40;

/** Peers chose these names, so only one that no shell or git could take for anything else goes into a command. */
const isPlain = (name: string | null | undefined): name is string =>
  /^\w[\w./-]*$/.test(name ?? '');

interface Sought {
  work: Work;
  /** Its commit, and the target's that has it, where this clone has them. */
  known?: string;
  landedIn?: string;
  /** A review looks at the work, and does not take it in. */
  take: string;
}

/** The command that fetches work which this clone lacks. Undefined if it is nowhere within reach. */
async function fetchOf(clone: Clone, work: Work): Promise<string | undefined> {
  const [{ remote }, { branch, commit, checkout, host }] = [clone, work];
  const wanted = isPlain(branch) ? branch : commit && isCommitId(commit) && commit;
  if (!wanted) return undefined;
  const tips = await clone.remoteTips();
  const tip = tips?.get(branch ?? '');
  // A tip that this clone has cannot have a commit that it lacks.
  const isPushed =
    !tips ||
    (tip && !clone.commitAt(tip)) ||
    [...tips.values()].some((each) => each.startsWith(commit ?? '-'));
  if (isPushed && isPlain(remote)) return `git fetch ${remote}${tips && !tip ? '' : ` ${wanted}`}`;
  const isOnThisDisk =
    host === hostname() && /^\/[\w./-]+$/.test(checkout ?? '') && checkoutWithRoot(checkout);
  return isOnThisDisk ? `git fetch ${checkout} ${wanted}` : undefined;
}

async function findIn(
  clone: Clone,
  head: string,
  { work, known, landedIn, take }: Sought,
): Promise<InCheckout> {
  const { history, refs, remote, checkout } = clone;
  const isElsewhere =
    work.uncommitted && !(work.host === hostname() && work.checkout === checkout.root);
  const only_on = work.host ?? 'the machine of its author';
  const rest = isElsewhere && { only_on };
  const isCommitHere = [known, landedIn].some(
    (commit) => commit && isWorkIn(history, refs, head, commit, work.branch),
  );
  if (isCommitHere || (work.uncommitted && !work.commit)) return { is_here: !isElsewhere, ...rest };
  if (work.landed_in && isCommitId(work.landed_in) && (landedIn ?? isPlain(remote)))
    return {
      is_here: false,
      command: `${landedIn ? '' : `git fetch ${remote}; `}${take} ${work.landed_in.slice(0, 12)}`,
    };
  if (known) return { is_here: false, command: `${take} ${known.slice(0, 12)}`, ...rest };
  const fetch = await fetchOf(clone, work);
  const commit = work.commit && isCommitId(work.commit) ? work.commit.slice(0, 12) : 'FETCH_HEAD';
  return fetch
    ? { is_here: false, command: `${fetch}; ${take} ${commit}`, ...rest }
    : { is_here: false, only_on };
}

/** Says of each piece of code in a claim whether it is here, or else how to get it. */
export async function withWhereabouts(clone: Clone, answer: ClaimAnswer): Promise<ClaimAnswer> {
  const { task, builds_on = [], earlier = [] } = answer;
  const all: Work[] = [...builds_on, ...earlier].filter(
    ({ branch, commit, uncommitted }) => branch ?? commit ?? uncommitted,
  );
  const head = all.length > 0 && clone.commitAt('HEAD');
  if (!head) return answer;
  const commitsAt = (codes: Pick<Work, 'branch' | 'commit'>[]): (string | undefined)[] =>
    commitsOf(clone.repository, clone.refs, codes);
  const some = all.slice(0, MOST_LOOKED_UP);
  const [known, landed] = [
    commitsAt(some),
    commitsAt(some.map(({ landed_in = null }) => ({ branch: null, commit: landed_in }))),
  ];
  const take = task!.reviews ? 'git switch --detach' : 'git merge';
  for (const [at, work] of some.entries())
    work.in_checkout = await findIn(clone, head, {
      work,
      known: known[at],
      landedIn: landed[at],
      take,
    });
  return answer;
}
