// What one report makes of the collisions that it is part of.
import { groupBy, partition } from '../common/collections.js';
import { addSeconds, type Instant } from '../common/time.js';
import { Finding } from './changes.answers.js';
import type { ReportHeader, Side } from './changes.entities.js';
import { ReportInput } from './changes.inputs.js';
import { digestOfText } from './standings.rules.js';

/** What comes within this time of the first collision goes in the same notice. */
const GATHERING_SECONDS = 2;
/** Most that cannot be compared are settled within seconds, by the other side or a fetch. */
const UNKNOWN_SECONDS = 60;

const TARGET = '';

/** Another report. It `has_settled` if it could compare itself with this very version. */
export type Other = ReportHeader & { has_settled: boolean };

export interface Comparing {
  report: ReportInput;
  own: ReportHeader;
  before?: ReportHeader;
  /** Those that stand once the report has come. */
  others: Other[];
  /** The sides that name the report, and all with a target. */
  stored: Side[];
}

type Found = Omit<Side, 'told' | 'due_at'>;

export const idOfSide = ({ key, path_key, other }: Found): string => `${key} ${path_key} ${other}`;

const sideOf = (
  key: string,
  other: string,
  { kind, path, lines }: Omit<Finding, 'other'>,
  seen_by: string | null = null,
): Found => ({ key, other, kind, path, path_key: digestOfText(path), lines, seen_by });

/**
 * This report's collisions with its target. A stale finding of another checkout is kept until this report's base
 * changes, or this checkout finds it too.
 */
function withTarget({ report, own, before, stored }: Comparing): Found[] {
  const found = report.collisions
    .filter(({ other }) => !other)
    .map((each) => sideOf(own.key, TARGET, each));
  const paths = new Set(report.files.map(({ path, renamed_to = path }) => renamed_to));
  const seen = stored.filter(
    ({ key, seen_by, path }) =>
      key === own.key && seen_by && before?.base === own.base && paths.has(path),
  );
  return [...found.filter(({ kind }) => kind === 'stale'), ...seen, ...found];
}

/** Another report's sides with its target, with what this checkout now sees stale in it. */
function staleIn(other: Other, findings: Finding[], stored: Side[], seen_by: string): Found[] {
  const kept = stored.filter((side) => side.seen_by !== seen_by);
  const seen = findings.map(({ other: theirs }) =>
    sideOf(other.key, TARGET, { ...theirs!, kind: 'stale' }, seen_by),
  );
  return [...kept.filter(({ kind }) => kind === 'stale'), ...seen, ...kept];
}

/** A checkout that cannot compare, as it has not fetched, undoes nothing that the other has found. */
function pairWith(other: Other, findings: Finding[], stored: Side[], key: string): Found[] {
  const conflicts = new Map(
    stored.filter(({ kind }) => kind === 'conflict').map((side) => [idOfSide(side), side]),
  );
  return findings
    .flatMap(({ other: theirs, ...finding }) => [
      sideOf(key, other.key, finding),
      sideOf(other.key, key, { ...theirs!, kind: finding.kind }),
    ])
    .flatMap((side) => {
      if (side.kind !== 'unknown') return [side];
      return conflicts.get(idOfSide(side)) ?? (other.has_settled ? [] : side);
    });
}

function withOthers({ report, own, others, stored }: Comparing): Found[] {
  const compared = new Set(report.compared);
  const findingsAbout = groupBy(report.collisions, ({ other }) => other?.version);
  const storedAbout = groupBy(stored, ({ key, other }) => (key === own.key ? other : key));
  const isUnmerged = report.files.length > 0 && !own.ended_by;
  return others.flatMap((other) => {
    const [sides, findings] = [
      storedAbout.get(other.key) ?? [],
      findingsAbout.get(other.version) ?? [],
    ];
    const [stale, pair] = partition(sides, (side) => side.other === TARGET);
    // What was said of a report that has changed since is no news. Its next comparison will tell.
    if (!compared.has(other.version)) return isUnmerged ? sides : stale;
    const [seenStale, met] = partition(findings, ({ kind }) => kind === 'stale');
    return [
      ...staleIn(other, seenStale, stale, own.key),
      ...(isUnmerged ? pairWith(other, met, pair, own.key) : []),
    ];
  });
}

/** The sides that replace the stored ones. Each is due if it is new, or if one of the report's `readers` has not heard of it. */
export function sidesAfter(comparing: Comparing, readers: string[], now: Instant): Side[] {
  const { report, own } = comparing;
  const stored = new Map(comparing.stored.map((side) => [idOfSide(side), side]));
  const found = [
    ...(report.files.length > 0 && !own.ended_by ? withTarget(comparing) : []),
    ...withOthers(comparing),
  ];
  const unknownHere = new Set(
    report.collisions.filter(({ kind }) => kind === 'unknown').map(({ path }) => path),
  );
  return [...groupBy(found, idOfSide)].map(([id, [side]]): Side => {
    const { key, kind, path } = side!;
    const known = stored.get(id)?.kind === kind ? stored.get(id) : undefined;
    const told = known?.told ?? {};
    const isOwn = key === own.key;
    const isUntold = isOwn ? readers.some((name) => !Object.hasOwn(told, name)) : !known;
    // Only the checkout that could not compare hears of that.
    const isNews = isUntold && (kind !== 'unknown' || (isOwn && unknownHere.has(path)));
    const due = addSeconds(now, kind === 'unknown' ? UNKNOWN_SECONDS : GATHERING_SECONDS);
    return { ...side!, told, due_at: known?.due_at ?? (isNews ? due : null) };
  });
}

/** The versions that a report could compare itself with in every file. */
export function settledBy({ compared, collisions }: ReportInput): string[] {
  const unsettled = new Set(
    collisions.filter(({ kind }) => kind === 'unknown').map(({ other }) => other?.version),
  );
  return compared.filter((version) => !unsettled.has(version));
}
