// Which branch some work is to be merged into.
import type { Report } from '../../changes/changes.answers.js';
import { unique } from '../../common/collections.js';
import { quote } from '../../common/text.js';
import { isOnTarget } from '../../protocol/place.js';
import { wrongUsage } from '../system/failure.js';
import type { History } from './history.js';
import { madeFrom } from './lineage.rules.js';
import type { Branch, Refs } from './refs.js';

export type Target = Pick<Branch, 'name' | 'tip'>;

const LONG_LIVED =
  /^(main|master|trunk|dev|devel|develop|development|next|staging|stable|integration|canary|production|(releases?|stable|maint|maintenance|support)[/-]v?\d.*|v?\d+(\.\d+)*\.(\d+|x)(-\w+)?)$/;

export const isLongLived = ({ ownName }: Branch): boolean => LONG_LIVED.test(ownName);

export interface Targeting {
  refs: Refs;
  history: History;
  /** Empty if the work is on none. */
  branch: string;
  head: string;
  /** Those of the project that stand. */
  reports: Pick<Report, 'agent_name' | 'branch' | 'target'>[];
}

/** The branch that it was made from, as git has noted. */
function cutFrom({ refs, history, branch }: Targeting): Branch | undefined {
  const name = branch && madeFrom(branch, (ref) => history.reflog(ref, branch));
  return name ? refs.named(name) : undefined;
}

/** The branches that may be the target, those that this one names first. */
function candidatesOf(targeting: Targeting): { named: Branch[]; others: Branch[] } {
  const { refs, branch, reports } = targeting;
  const remoteNames = new Set(
    refs.branches.filter(({ isRemote }) => isRemote).map(({ ownName }) => ownName),
  );
  // Work that builds on an agent's branch goes where that goes.
  const isWork = ({ ownName }: Branch): boolean =>
    reports.some(
      (report) =>
        report.agent_name && report.branch === ownName && !isOnTarget(ownName, report.target),
    );
  const mayBe = (each: Branch | undefined): each is Branch =>
    each !== undefined &&
    (each.isRemote || (!remoteNames.has(each.ownName) && each.ownName !== branch)) &&
    (isLongLived(each) || (each.isRemote && each.ownName !== branch && !isWork(each)));
  const tracked = refs.at(refs.at(`refs/heads/${branch}`)?.upstream ?? '');
  const pushed = refs.at(`refs/remotes/origin/${branch}`);
  return {
    named: [
      ...[tracked, pushed].filter((each) => each && isLongLived(each)),
      cutFrom(targeting),
    ].filter(mayBe),
    others: [
      ...refs.branches.filter(isLongLived),
      ...unique(reports.map(({ target }) => target)).map((name) => refs.like(name)),
    ].filter(mayBe),
  };
}

/** The one from whose own line the work has inherited the most commits that the default branch lacks. */
function nearest(targeting: Targeting): Branch | undefined {
  const { refs, history, head } = targeting;
  const { named, others } = candidatesOf(targeting);
  const usual = refs.usual ?? named.find(isLongLived) ?? others.find(isLongLived);
  if (!usual) return undefined;
  const ahead = unique([...named, ...others]).filter(({ tip }) => tip !== usual.tip);
  const own = ahead.length > 0 ? history.commits(head, usual.tip) : [];
  const inherited = new Set(own);
  let best = { branch: named.find(isLongLived) ?? usual, count: 0 };
  for (const branch of own.length > 0 ? history.containing(own.at(-1)!, ahead) : []) {
    const line = history.commits(branch.tip, usual.tip, '--first-parent');
    const count = line.filter((commit) => inherited.has(commit)).length;
    if (count > best.count) best = { branch, count };
  }
  // A fork's branch that only lags is not where work lands.
  const forked = refs.at(`refs/remotes/upstream/${best.branch.ownName}`);
  return forked && history.contains(forked.tip, best.branch.tip) ? forked : best.branch;
}

export function findTarget(
  targeting: Targeting,
  configured: string | undefined,
): Target | undefined {
  const found = configured ? targeting.refs.named(configured) : nearest(targeting);
  if (found || !configured) return found && { name: found.name, tip: found.tip };
  throw wrongUsage(
    `The target branch ${quote(configured)} is not in this clone.`,
    'Fetch it, or mend target_branch.',
  );
}
