// What a checkout adds to a claim: how to get the code that the task builds on.

import { hostname } from 'node:os';
import { withWarnings } from '../../core/shapes.js';
import { isCommitId } from '../../protocol/place.js';
import type { ClaimAnswer, InCheckout, Work } from '../../tasks/tasks.answers.js';
import type { Clone } from '../changes/clone.js';
import { commitsOf, isWorkIn } from '../changes/landed-tasks.js';
import { branchOf } from '../checkout/checkout.js';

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

/** The command that fetches work which this clone lacks: empty if it has had to fetch in order to tell. Undefined if it is nowhere within reach. */
async function fetchOf(clone: Clone, work: Work): Promise<string | undefined> {
  const [{ remote }, { branch, checkout, host }] = [clone, work];
  const commit = work.commit && isCommitId(work.commit) ? work.commit.toLowerCase() : undefined;
  const wanted = isPlain(branch) ? branch : commit;
  if (!wanted) return undefined;
  const tips = await clone.remoteTips();
  const tip = tips?.get(branch ?? '');
  const fromRemote = isPlain(remote) ? `git fetch ${remote} ${wanted}` : undefined;
  if (!tips || (tip && (!commit || tip.startsWith(commit)))) return fromRemote;
  // A branch that has moved since this clone fetched it may have the commit, or may not.
  if (
    commit &&
    [...(branch ? [tip] : tips.values())].some((each) => each && !clone.commitAt(each))
  ) {
    if (!(await clone.fetch(...(branch ? [`refs/heads/${branch}`] : [])))) return fromRemote;
    if (clone.commitAt(commit)) return '';
  }
  const other =
    host === hostname() && /^\/[\w./-]+$/.test(checkout ?? '') ? clone.at(checkout!) : undefined;
  return other?.commitAt(commit ?? wanted) ? `git fetch ${checkout} ${wanted}` : undefined;
}

async function findIn(
  clone: Clone,
  head: string,
  { work, known, landedIn, take }: Sought,
): Promise<InCheckout> {
  const { history, refs, remote, checkout } = clone;
  const isElsewhere =
    work.uncommitted && !(work.host === hostname() && work.checkout === checkout.root);
  const only_on = work.host ?? 'unknown';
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
  if (fetch === undefined) return { is_here: false, only_on };
  return { is_here: false, command: `${fetch && `${fetch}; `}${take} ${commit}`, ...rest };
}

/** Says of each piece of code in a claim whether it is here, or else how to get it. */
export async function withWhereabouts(clone: Clone, answer: ClaimAnswer): Promise<ClaimAnswer> {
  const { task, builds_on = [], earlier = [] } = answer;
  // What a review has seen before is of no use to it now.
  const all: Work[] = [...builds_on, ...(task!.reviews ? [] : earlier)].filter(
    ({ branch, commit, uncommitted }) => branch ?? commit ?? uncommitted,
  );
  const head = clone.commitAt('HEAD');
  if (!head) return answer;
  const commitsAt = (codes: Pick<Work, 'branch' | 'commit'>[]): (string | undefined)[] =>
    commitsOf(clone.repository, clone.refs, codes);
  const some = all.slice(0, MOST_LOOKED_UP);
  const [known, landed] = [
    commitsAt(some),
    commitsAt(some.map(({ landed_in = null }) => ({ branch: null, commit: landed_in }))),
  ];
  for (const [at, work] of some.entries()) {
    const take = task!.reviews && work === builds_on[0] ? 'git switch --detach' : 'git merge';
    work.in_checkout = await findIn(clone, head, {
      work,
      known: known[at],
      landedIn: landed[at],
      take,
    });
  }
  const detail =
    'This checkout is on no branch, as after a review. Begin one for this task, from the target.';
  return withWarnings(
    answer,
    task!.reviews || branchOf(clone.checkout) ? [] : [{ code: 'no_branch', detail }],
  );
}
