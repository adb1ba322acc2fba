import { entry, groupBy } from '../common/collections.js';
import type { CheckoutPlace } from '../protocol/place.js';
import type { Change, ChangesAnswer, Collision } from './changes.answers.js';
import type { ReportHeader, Side } from './changes.entities.js';
import { isAt } from './standings.rules.js';

type Listed = ReportHeader & { paths: string[] };

/** Whose collisions are wanted: those of a checkout, or else of the reports that an agent made. */
export type Viewer = CheckoutPlace & { agent_name?: string; isAgent?: boolean };

/** `sides` has the viewer's at least. */
interface Stored {
  reports: Listed[];
  sides: Side[];
}

const RANKS = { conflict: 0, stale: 1, unknown: 2 };

function reportsOf(reports: Listed[], viewer: Viewer): Listed[] {
  const here = reports.filter((report) => isAt(report, viewer));
  if (here.length > 0 || !viewer.isAgent) return here;
  return reports.filter((report) => report.agent_name === viewer.agent_name);
}

const whoseIs = ({
  agent_name,
  branch,
  host,
  checkout,
  checkout_id,
}: ReportHeader): NonNullable<Collision['of']> => ({
  agent_name,
  branch,
  host,
  checkout,
  ...(checkout_id && { checkout_id }),
});

/** Conflicts first, and each other side's first before anyone's second, as the list may be cut. */
export function collisionsOf(
  own: ReportHeader[],
  { reports, sides }: { reports: ReportHeader[]; sides: Side[] },
  viewer?: Viewer,
): Collision[] {
  const [byKey, byReport] = [
    new Map(reports.map((each) => [each.key, each])),
    groupBy(sides, ({ key }) => key),
  ];
  const ranked = own.flatMap((report) => {
    const of = viewer ? undefined : whoseIs(report);
    const counts = new Map<string, { count: number }>();
    return (byReport.get(report.key) ?? []).flatMap(({ kind, path, lines, other, told }) => {
      const side = other ? byKey.get(other) : { agent_name: null, branch: report.target };
      if (!side) return [];
      const notice_id = Number(told[viewer?.agent_name ?? '']) || undefined;
      const collision = {
        kind,
        path,
        agent_name: side.agent_name,
        branch: side.branch,
        lines,
        notice_id,
        of,
        with: of && 'host' in side ? whoseIs(side) : undefined,
      };
      return [{ collision, place: entry(counts, other, () => ({ count: 0 })).count++ }];
    });
  });
  return ranked
    .sort((a, b) => RANKS[a.collision.kind] - RANKS[b.collision.kind] || a.place - b.place)
    .map(({ collision }) => collision);
}

export function listing(
  stored: Stored,
  viewer: Viewer | undefined,
  isWanted: (path: string) => boolean,
  limit: number,
): ChangesAnswer {
  const { reports } = stored;
  const own = viewer ? reportsOf(reports, viewer) : reports;
  const collisions = collisionsOf(own, stored, viewer).filter(({ path }) => isWanted(path));
  const changes = reports
    .map((report): Change => {
      const { target, truncated, reported_at } = report;
      const paths = report.paths.filter(isWanted);
      return {
        ...whoseIs(report),
        target,
        ...(report.unattended === 'branch' && { set_aside: true }),
        paths: paths.slice(0, limit),
        path_count: paths.length,
        truncated,
        reported_at,
      };
    })
    .filter(({ path_count }) => path_count > 0);
  return {
    changes: changes.slice(0, limit),
    collisions: collisions.slice(0, limit),
    has_more: Math.max(changes.length, collisions.length) > limit,
  };
}
