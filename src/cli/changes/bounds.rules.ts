import type { FileChange, Finding } from '../../changes/changes.answers.js';
import { jsonBytes } from '../../common/text.js';
import { LIMITS } from '../../protocol/limits.js';

/** With the comma after it. */
const bytesOf = (value: unknown): number => jsonBytes(value) + 1;

/** As many from the front as a report's list has room for. */
function fitting<T>(items: T[], most: number): T[] {
  let room = LIMITS.reportBytes - 1;
  return items.slice(0, most).filter((item) => (room -= bytesOf(item)) >= 0);
}

const withoutLines = ({ path, renamed_to, result }: FileChange): FileChange => ({
  path,
  kind: 'unknown',
  renamed_to,
  result,
});

/** The largest files lose their lines first, and only then are files left out. */
export function boundedFiles(all: FileChange[]): { files: FileChange[]; truncated: boolean } {
  const files = all
    .filter(
      ({ path, renamed_to = path }) => Math.max(path.length, renamed_to.length) <= LIMITS.pathBytes,
    )
    .slice(0, LIMITS.reportFiles);
  const sizes = files.map(bytesOf);
  let excess = sizes.reduce((sum, size) => sum + size, 1) - LIMITS.reportBytes;
  for (const at of [...sizes.keys()].sort((a, b) => sizes[b]! - sizes[a]!)) {
    if (excess <= 0) break;
    files[at] = withoutLines(files[at]!);
    excess -= sizes[at]! - bytesOf(files[at]);
  }
  const kept = fitting(files, LIMITS.reportFiles);
  return { files: kept, truncated: kept.length < all.length };
}

/** Takes from each list in turn, so that many findings with one peer do not hide those with another. */
export function boundedFindings(lists: Finding[][]): Finding[] {
  const inTurn = lists
    .flatMap((list) => list.map((finding, place) => ({ finding, place })))
    .sort((a, b) => a.place - b.place)
    .map(({ finding }) => finding);
  return fitting(inTurn, LIMITS.collisionsPerReport);
}
