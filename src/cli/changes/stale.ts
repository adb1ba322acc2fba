import type { FileChange, Finding } from '../../changes/changes.answers.js';
import type { Fate } from './drift.rules.js';
import { withTarget } from './findings.rules.js';
import { Layout, misplaced } from './folders.rules.js';
import type { History } from './history.js';

/** Where the changes since `base` conflict with the target's: in their lines, or as new files in a folder that has moved. */
export function findStale(
  history: History,
  { base, files }: { base: string; files: FileChange[] },
  tip: string,
  fates: Fate[],
): Finding[] {
  const drift = new Layout((fates.length > 0 && history.listing(base, tip)) || []);
  const moved = misplaced(new Layout(files), drift, (folder) => history.filesIn(base, folder));
  return [
    ...withTarget(fates),
    ...moved.map((path): Finding => ({ kind: 'stale', path, lines: [] })),
  ];
}
