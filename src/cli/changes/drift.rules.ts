import type { FileChange, Hunk, Lines } from '../../changes/changes.answers.js';
import { unique } from '../../common/collections.js';
import {
  changesText,
  endOf,
  hasSameResult,
  isSameHunk,
  meetings,
  newPathOf,
  overlapOf,
  WHOLE_FILE,
  type Overlap,
} from './overlap.rules.js';

/** A change, and how it stands to what the target has done since its base. */
export interface Fate {
  /** Without what has landed. */
  unmerged?: FileChange;
  /** Where it conflicts with the target, or may. */
  stale?: Overlap;
  /** What is neither, as a change to the target's tip. */
  live?: FileChange;
  /** Its path in its own checkout. */
  shownAs: string;
}

/** The hunks that the target's have not touched, where they now lie. */
function shifted(hunks: Hunk[], drift: Hunk[]): Hunk[] {
  let [passed, shift] = [0, 0];
  return [...meetings(hunks, drift)].flatMap(([hunk, met]) => {
    for (; passed < drift.length && endOf(drift[passed]!) < hunk.start; passed++)
      shift += drift[passed]!.added - drift[passed]!.removed;
    return met.length > 0 ? [] : [{ ...hunk, start: hunk.start + shift }];
  });
}

const unlanded = (hunks: Hunk[], drift: Hunk[]): Hunk[] =>
  [...meetings(hunks, drift)]
    .filter(([hunk, met]) => !met.some((other) => isSameHunk(hunk, other)))
    .map(([hunk]) => hunk);

function fateOf(change: FileChange, drift: FileChange): Omit<Fate, 'shownAs'> {
  const overlap = overlapOf(change, drift);
  if (overlap?.kind === 'unknown')
    return { unmerged: change, stale: overlap, live: { ...change, kind: 'unknown' } };
  if (overlap?.own.length === 0) return { unmerged: change, stale: overlap };
  const renamed_to = drift.renamed_to ? undefined : change.renamed_to;
  const rest: FileChange = hasSameResult(change, drift)
    ? { ...change, kind: 'edited', hunks: [] }
    : { ...change, hunks: change.hunks && unlanded(change.hunks, drift.hunks ?? []) };
  const live: FileChange = {
    ...rest,
    path: drift.renamed_to ?? change.path,
    base: changesText(drift) ? drift.result : change.base,
    renamed_to,
    hunks: rest.hunks && shifted(rest.hunks, drift.hunks ?? []),
  };
  const ifAny = (left: FileChange): FileChange | undefined =>
    changesText(left) || renamed_to ? left : undefined;
  return { unmerged: ifAny(rest), stale: overlap, live: ifAny(live) };
}

/** Ancestry would miss a squash, so what has landed is told by its lines. */
export function fatesOf(changes: FileChange[], drift: FileChange[]): Fate[] {
  const byPath = new Map(drift.map((each) => [each.path, each]));
  const byNewPath = new Map(drift.map((each) => [newPathOf(each), each]));
  return changes.map((change) => {
    const shownAs = change.renamed_to ?? change.path;
    const [moved, newPath] = [byPath.get(change.path), newPathOf(change)];
    const rival = newPath ? byNewPath.get(newPath) : undefined;
    if (rival && rival !== moved && !hasSameResult(change, rival))
      return { unmerged: change, stale: WHOLE_FILE, shownAs };
    return { ...(moved ? fateOf(change, moved) : { unmerged: change, live: change }), shownAs };
  });
}

/** No checkout has a merged base's conflict markers, so a conflict at one is named by all the lines that resolve them. */
export function overMarkers(fate: Fate, { hunks = [] }: FileChange, marked: Lines): Fate {
  const resolutions = new Map<number, Hunk>();
  for (const [from, to] of marked) {
    const parts = hunks.filter((hunk) => hunk.start < to! && endOf(hunk) >= from!);
    const [first, last] = [parts[0], parts.at(-1)];
    if (!first || !last) continue;
    const whole = { ...first, added: last.new_start + last.added - first.new_start };
    for (const { start } of parts) resolutions.set(start, whole);
  }
  const own = unique(fate.stale!.own.map((hunk) => resolutions.get(hunk.start) ?? hunk));
  return { ...fate, stale: { ...fate.stale!, own } };
}
