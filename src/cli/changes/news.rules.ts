// Whether a report is worth sending. If each checkout answered each of another's edits, one edit would cost the square of their number.
import type { Finding, Report } from '../../changes/changes.answers.js';
import { groupBy, partition } from '../../common/collections.js';
import type { Comparison } from './comparison.js';

/** What a checkout has found about one other report. */
export interface PeerFindings {
  version: string;
  /** Whether the two change a file in common. */
  meets: boolean;
  /** The versions that the other could compare itself with. */
  settled: string[];
  /** Where the two collide. */
  pair: string;
  hasUnknown: boolean;
  /** That it is stale or has landed, which it may not know. */
  standing: string;
}

export function verdictsOn(
  others: Report[],
  { files, collisions, landed }: Comparison,
): PeerFindings[] {
  const paths = new Set(files.map(({ path }) => path));
  const about = groupBy(collisions, ({ other }) => other?.version);
  const textOf = (findings: Finding[]): string =>
    findings
      .map(({ kind, path, lines, other }) =>
        JSON.stringify([kind, path, lines, other!.path, other!.lines]),
      )
      .join();
  return others.map(({ version, base, settled, files }) => {
    const [stale, pair] = partition(about.get(version) ?? [], ({ kind }) => kind === 'stale');
    return {
      version,
      meets: pair.length > 0 || files.some(({ path }) => paths.has(path)),
      settled,
      pair: textOf(pair),
      hasUnknown: pair.some(({ kind }) => kind === 'unknown'),
      standing: landed.includes(version)
        ? version + textOf(stale)
        : stale.length > 0
          ? base + textOf(stale)
          : '',
    };
  });
}

/** Whether the service lacks this verdict. `before` is the last on the same work, and `own` the version that this checkout sent. */
export function isNews(
  verdict: PeerFindings,
  before: PeerFindings | undefined,
  own: string,
): boolean {
  if (verdict.standing !== (before?.standing ?? '')) return true;
  const hasChanged = verdict.pair !== (before?.pair ?? '');
  if (verdict.version === before?.version) return hasChanged;
  // The other's report came with a verdict on both.
  if (verdict.settled.includes(own)) return false;
  return hasChanged || (verdict.meets && !verdict.hasUnknown);
}
