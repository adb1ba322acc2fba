// Who is told of which collision, and when.
import { Agent } from '../agents/agents.answers.js';
import { groupBy } from '../common/collections.js';
import type { Instant } from '../common/time.js';
import type { ReportHeader, Side } from './changes.entities.js';
import { idOfSide } from './sides.rules.js';
import { isAt } from './standings.rules.js';

/** Once this many other branches collide in a file, one notice stands for them all. */
export const CROWD = 3;

type Reported = ReportHeader & { uncommitted: string[] };

/** What one notice tells an agent of. With no `other` it is about the target, or about files that a crowd changes. */
export interface CollisionWarning {
  to: string;
  own: Reported;
  other?: Reported;
  /** The agents at work on the other. */
  authors: Agent[];
  sides: Side[];
}

/** Where sessions share a checkout, a change may be any of theirs. */
export const readersOf = (report: ReportHeader, running: Agent[]): Agent[] =>
  running.filter(
    (agent) => agent.agent_name === report.agent_name || (agent.activity && isAt(report, agent)),
  );

const fileOf = ({ key, path_key, kind }: Side): string => `${key} ${path_key} ${kind}`;

/** Once one of a report's sides is due, the others that wait go with it. An unknown one waits its time out. */
export function dueAmong(sides: Side[], now: Instant): Side[] {
  const isDue = ({ due_at }: Side): boolean => due_at !== null && due_at <= now;
  const keys = new Set(sides.filter(isDue).map(({ key }) => key));
  return sides.filter(
    (side) => isDue(side) || (side.due_at && side.kind !== 'unknown' && keys.has(side.key)),
  );
}

/** For a crowded file, the sides whose notices have already said all that this one would. */
function toldAlike(side: Side, to: string, alike: Side[]): Side[] {
  const known = alike.filter(({ told }) => Object.hasOwn(told, to));
  if (alike.length < CROWD) return [];
  return known.length >= CROWD
    ? known
    : known.filter(({ lines }) => lines[0]?.[0] === side.lines[0]?.[0]);
}

/** One warning for each other branch. `sides` has the due ones, and some others of the same files. */
export function warningsOf(
  due: Side[],
  sides: Side[],
  reports: Reported[],
  running: Agent[],
): CollisionWarning[] {
  const [byKey, alike] = [new Map(reports.map((each) => [each.key, each])), groupBy(sides, fileOf)];
  const isCrowded = (side: Side): boolean => alike.get(fileOf(side))!.length >= CROWD;
  return [...groupBy(due, ({ key }) => key)].flatMap(([key, own]) => {
    const report = byKey.get(key);
    return (report ? readersOf(report, running) : []).flatMap(({ agent_name: to }) => {
      const isNews = (side: Side): boolean => {
        const other = byKey.get(side.other);
        // It hears of two branches of its own through the one that it works on.
        const hearsThere =
          report!.unattended === 'branch' && other?.unattended === null && other.agent_name === to;
        if (Object.hasOwn(side.told, to) || hearsThere || (side.other && !other)) return false;
        return toldAlike(side, to, alike.get(fileOf(side))!).length === 0;
      };
      const groups = groupBy(
        own.filter(isNews),
        (side) => `${side.kind} ${isCrowded(side) || side.other}`,
      );
      return [...groups.values()].map((each): CollisionWarning => {
        const other = isCrowded(each[0]!) ? undefined : byKey.get(each[0]!.other);
        return {
          to,
          own: report!,
          other,
          authors: other ? readersOf(other, running) : [],
          sides: each,
        };
      });
    });
  });
}

/**
 * The due sides once their agents have these notices. A side that got no notice of its own records the earlier
 * notice that covers it, so that notice is not withdrawn.
 */
export function toldSides(
  due: Side[],
  sides: Side[],
  sent: [CollisionWarning, number][],
  reports: ReportHeader[],
  running: Agent[],
): Side[] {
  const ids = new Map(
    sent.flatMap(([{ to, sides }, id]) => sides.map((side) => [`${to} ${idOfSide(side)}`, id])),
  );
  const readers = new Map(reports.map((report) => [report.key, readersOf(report, running)]));
  const alike = groupBy(sides, fileOf);
  const idOf = (side: Side, to: string): number =>
    ids.get(`${to} ${idOfSide(side)}`) ??
    Math.max(0, ...toldAlike(side, to, alike.get(fileOf(side))!).map(({ told }) => told[to]!));
  return due.map((side) => {
    const now = (readers.get(side.key) ?? []).map(
      ({ agent_name: to }) => [to, idOf(side, to)] as const,
    );
    return { ...side, told: { ...Object.fromEntries(now), ...side.told }, due_at: null };
  });
}
