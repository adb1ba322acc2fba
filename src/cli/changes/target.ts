import { quote } from '../../common/text.js';
import { wrongUsage } from '../system/failure.js';
import type { Repository } from './repository.js';

/** The branch that work is merged into, as this checkout last fetched it. */
export interface Target {
  name: string;
  tip: string;
}

const USUAL = [
  'remotes/origin/HEAD',
  'remotes/origin/main',
  'remotes/origin/master',
  'heads/main',
  'heads/master',
];

const shortened = (ref: string): string => ref.replace(/^refs\/(heads|remotes)\//, '');

export function findTarget(
  { git }: Repository,
  configured: string | undefined,
): Target | undefined {
  const places = ['remotes/origin', 'remotes', 'heads'];
  const refs = (
    configured ? places.map((place) => `${place}/${shortened(configured)}`) : USUAL
  ).map((ref) => `refs/${ref}`);
  const listing = git('for-each-ref', '--format=%(refname) %(objectname) %(symref)', ...refs);
  if (listing === undefined)
    throw wrongUsage('git cannot read this checkout.', 'Try `git status`.');
  const rows = listing.split('\n').map((row) => row.split(' '));
  const [ref, tip, standsFor] =
    refs.flatMap((each) => rows.filter(([name]) => name === each))[0] ?? [];
  if (tip) return { name: shortened(standsFor || ref!), tip };
  if (!configured) return undefined;
  throw wrongUsage(
    `The target branch ${quote(configured)} is not in this clone.`,
    'Fetch it, or mend target_branch.',
  );
}

/** One clone's `main` is another's `origin/main`. */
export const isSameTarget = (a: string, b: string): boolean =>
  a.replace(/^origin\//, '') === b.replace(/^origin\//, '');
