import type { Agent } from '../agents/agents.answers.js';
import { entry } from '../common/collections.js';
import type { Change, ChangesAnswer, Collision } from './changes.answers.js';
import type { Standing } from './changes.entities.js';
import { keyOf } from './standings.rules.js';

type Listed = Standing & { paths: string[] };

/** Whose collisions are wanted: those of a checkout, or else of the reports that an agent made. */
export type Viewer = Partial<Pick<Agent, 'agent_name' | 'host' | 'checkout'>>;

const RANKS = { conflict: 0, stale: 1, unknown: 2 };

function reportsOf(
  reports: Listed[],
  { agent_name, host = null, checkout = null }: Viewer,
): Listed[] {
  const key = keyOf({ host, checkout });
  const here = reports.filter((report) => report.key === key);
  return here.length > 0 ? here : reports.filter((report) => report.agent_name === agent_name);
}

/** Conflicts first, and each other side's first before anyone's second, as the list may be cut. */
function collisionsOf(own: Listed[], reports: Listed[], isOfAll: boolean): Collision[] {
  const byKey = new Map(reports.map((report) => [report.key, report]));
  const ranked = own.flatMap((report) => {
    const { agent_name, branch, host, checkout } = report;
    const of = isOfAll ? { agent_name, branch, host, checkout } : undefined;
    const counts = new Map<string | undefined, { count: number }>();
    return report.collisions.flatMap(({ kind, path, lines, other }) => {
      const side = other ? byKey.get(other) : { agent_name: null, branch: report.target };
      if (!side) return [];
      const collision = { kind, path, agent_name: side.agent_name, branch: side.branch, lines, of };
      return [{ collision, place: entry(counts, other, () => ({ count: 0 })).count++ }];
    });
  });
  return ranked
    .sort((a, b) => RANKS[a.collision.kind] - RANKS[b.collision.kind] || a.place - b.place)
    .map(({ collision }) => collision);
}

export function listing(
  reports: Listed[],
  viewer: Viewer | undefined,
  isWanted: (path: string) => boolean,
  limit: number,
): ChangesAnswer {
  const own = viewer ? reportsOf(reports, viewer) : reports;
  const collisions = collisionsOf(own, reports, !viewer).filter(({ path }) => isWanted(path));
  const changes = reports
    .filter(
      (report) =>
        !report.has_landed || (viewer && own.includes(report) && report.collisions.length > 0),
    )
    .map((report): Change => {
      const { agent_name, branch, host, checkout, target, truncated, reported_at } = report;
      const paths = report.paths.filter(isWanted);
      return {
        ...{ agent_name, branch, host, checkout, target },
        ...{ paths: paths.slice(0, limit), path_count: paths.length, truncated, reported_at },
      };
    })
    .filter(({ path_count }) => path_count > 0);
  return {
    changes: changes.slice(0, limit),
    collisions: collisions.slice(0, limit),
    has_more: Math.max(changes.length, collisions.length) > limit,
  };
}
