import { cut } from '../../common/text.js';
import { gitsWords } from '../checkout/async-git.js';
import { namesIn } from '../checkout/git.js';
import type { LandingSettings } from '../checkout/settings.js';
import { EXIT, Failure } from '../system/failure.js';
import type { Workshop } from './workshop.js';

// Makes a candidate. However the work is to land, its tree is that of a plain merge.

export interface Work {
  /** Empty if the commit is on none. */
  branch: string;
  commit: string;
}

/** `candidate` is the base itself if the work adds nothing to that. */
export type Merged =
  { candidate: string; tree: string; isSquashed?: true } | { conflicts: string[] };

const treeOf = (workshop: Workshop, commit: string): Promise<string> =>
  workshop.git('rev-parse', `${commit}^{tree}`);

/** A commit with the base's files that git takes to have this work too. Without it, work that was squashed would conflict with itself. */
const withAncestors = (workshop: Workshop, base: string, commits: string[]): Promise<string> =>
  workshop.git(
    'commit-tree',
    '-m',
    'Landed',
    ...[base, ...commits].flatMap((each) => ['-p', each]),
    `${base}^{tree}`,
  );

async function squash(
  workshop: Workshop,
  { branch, commit }: Work,
  base: string,
  onto: string,
): Promise<void> {
  const log = await workshop.git(
    'log',
    '--reverse',
    '--no-merges',
    '--no-show-signature',
    '-z',
    '--format=%an <%ae>%n%B',
    `${onto}..${commit}`,
    '--',
  );
  const commits = namesIn(log).map((each) => /^(.*)\n([^]*)$/.exec(each)!);
  const message =
    commits.map(([, , text]) => text!.trim()).join('\n\n') || `Land ${branch || commit}`;
  await workshop.git('reset', '--quiet', '--soft', base);
  await workshop.git(
    'commit',
    '--quiet',
    '--cleanup=whitespace',
    '-m',
    cut(message, 20_000),
    ...(commits[0] ? ['--author', commits[0][1]!] : []),
  );
}

/** Leaves the workshop on the candidate. `earlier` are commits of the work whose changes the base has under other ids. */
export async function mergeOnto(
  workshop: Workshop,
  work: Work,
  base: string,
  by: LandingSettings['land_by'],
  earlier: string[] = [],
): Promise<Merged> {
  await workshop.reset(base);
  const onto = earlier.length > 0 ? await withAncestors(workshop, base, earlier) : base;
  if (onto !== base) await workshop.git('reset', '--quiet', '--soft', onto);
  const message = work.branch ? `Merge branch '${work.branch}'` : `Merge commit '${work.commit}'`;
  const merge = await workshop.try(
    'merge',
    '--no-ff',
    '--commit',
    '--no-squash',
    '--no-edit',
    '-m',
    message,
    work.commit,
  );
  if (!merge.isOk) {
    const conflicts = namesIn(await workshop.git('diff', '--name-only', '--diff-filter=U', '-z'));
    if (conflicts.length > 0) return { conflicts };
    throw new Failure(
      EXIT.refused,
      `git could not merge it:\n${gitsWords(merge)}`,
      merge.stderr.includes('unrelated histories')
        ? 'A shallow clone needs `git fetch --unshallow`.'
        : undefined,
    );
  }
  const [merged, tree, before] = (
    await workshop.git('rev-parse', 'HEAD', 'HEAD^{tree}', `${base}^{tree}`)
  ).split('\n') as [string, string, string];
  if (tree === before) return { candidate: base, tree };
  if (by === 'merge') return { candidate: merged, tree };

  const rebasing = [
    'rebase',
    '--quiet',
    '--no-autosquash',
    '--no-fork-point',
    '--onto',
    base,
    onto,
    work.commit,
  ];
  const isRebased =
    by === 'rebase' &&
    (
      await workshop.try(
        '-c',
        'rebase.updateRefs=false',
        '-c',
        'rebase.rebaseMerges=false',
        ...rebasing,
      )
    ).isOk;
  // A branch that has resolved a conflict in a merge cannot be replayed without it.
  if (isRebased && (await treeOf(workshop, 'HEAD')) === tree)
    return { candidate: await workshop.git('rev-parse', 'HEAD'), tree };
  if (by === 'rebase') await workshop.reset(merged);
  await squash(workshop, work, base, onto);
  return { candidate: await workshop.git('rev-parse', 'HEAD'), tree, isSquashed: true };
}
