import { partition } from '../../common/collections.js';
import type { Landing } from '../../landings/landings.answers.js';
import { LIMITS } from '../../protocol/limits.js';
import { PATHS_PER_COMMAND } from '../changes/repository.js';
import type { LandingSettings } from '../checkout/settings.js';
import { ignoreUnknownProject } from '../system/failure.js';
import type { Job } from './job.js';

// What the target has had from other landings.

const LISTED = 10;

const recentOf = async ({ call, target }: Job): Promise<Landing[]> => {
  const { line, recent } = await call('list_landings', {
    target: target.ownName,
    limit: LIMITS.pageSize,
  });
  return [...line, ...recent].filter(({ candidate }) => candidate);
};

/** Commits of the work that were squashed or rebased into the base by an earlier landing. */
export async function landedParts(
  job: Job,
  { land_by }: LandingSettings,
  base: string,
): Promise<string[]> {
  if (land_by === 'merge') return [];
  const { history, repository } = job.clone;
  const [own, gained] = [
    new Set(history.commits(job.work.commit, base)),
    new Set(history.commits(base, job.work.commit)),
  ];
  const earlier = ((await recentOf(job).catch(ignoreUnknownProject)) ?? []).filter(
    ({ candidate }) => gained.has(candidate!),
  );
  const known = repository
    .commitsAt(earlier.map(({ commit }) => commit))
    .filter((each) => each !== undefined);
  const shared =
    known.length > 0 && repository.git('merge-base', '--all', job.work.commit, ...known);
  return shared ? shared.split('\n').filter((commit) => own.has(commit)) : [];
}

export interface Arrival {
  commit: string;
  /** Undefined for a push from outside the line. */
  landing?: Landing;
}

/** What has come onto the target since the work left it, those that touch these files first, and otherwise the newest. */
export async function landedSince(
  job: Job,
  tip: string,
  files: string[] = [],
): Promise<{ arrivals: Arrival[]; more: number }> {
  const { history, repository } = job.clone;
  const commits = history.commits(tip, job.work.commit, '--first-parent');
  const landings = (await recentOf(job).catch(() => [])).filter(({ state }) => state === 'landed');
  const arrivals: Arrival[] = [];
  let within: Landing | undefined;
  const touching = new Set(
    files.length > 0
      ? repository
          .git(
            'rev-list',
            '--first-parent',
            tip,
            `^${job.work.commit}`,
            '--',
            ...files.slice(0, PATHS_PER_COMMAND),
          )
          ?.split('\n')
      : [],
  );
  const concerned = new Set<Arrival>();
  for (const commit of commits) {
    // A landing by rebase has all the commits down to its base.
    if (within?.base === commit) within = undefined;
    if (!within)
      arrivals.push({
        commit,
        landing: (within = landings.findLast(({ candidate }) => candidate === commit)),
      });
    if (touching.has(commit)) concerned.add(arrivals.at(-1)!);
  }
  return {
    arrivals: partition(arrivals, (each) => concerned.has(each))
      .flat()
      .slice(0, LISTED),
    more: Math.max(0, arrivals.length - LISTED),
  };
}
