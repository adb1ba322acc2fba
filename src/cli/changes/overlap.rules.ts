import type { FileChange, Hunk } from '../../changes/changes.answers.js';

/** Where two changes to one file cannot both be merged. With no hunks, that is the whole file. */
export interface Overlap {
  kind: 'conflict' | 'unknown';
  own: Hunk[];
  other: Hunk[];
}

export const WHOLE_FILE: Overlap = { kind: 'conflict', own: [], other: [] };
export const UNKNOWN: Overlap = { ...WHOLE_FILE, kind: 'unknown' };

export const endOf = ({ start, removed }: Hunk): number => start + removed;

export const isSameHunk = (a: Hunk, b: Hunk): boolean =>
  a.start === b.start && a.removed === b.removed && a.hash === b.hash;

/** Each of `hunks` with those of `others` that it overlaps or touches. Both lists are in order. */
export function* meetings(hunks: Hunk[], others: Hunk[]): Generator<[Hunk, Hunk[]]> {
  let first = 0;
  for (const hunk of hunks) {
    while (first < others.length && endOf(others[first]!) < hunk.start) first++;
    let last = first;
    while (last < others.length && others[last]!.start <= endOf(hunk)) last++;
    yield [hunk, others.slice(first, last)];
  }
}

const clashing = (hunks: Hunk[], others: Hunk[]): Hunk[] =>
  [...meetings(hunks, others)]
    .filter(([hunk, met]) => met.some((other) => !isSameHunk(hunk, other)))
    .map(([hunk]) => hunk);

export const changesText = ({ kind, hunks }: FileChange): boolean =>
  kind !== 'edited' || Boolean(hunks?.length);

export const hasSameResult = (a: FileChange, b: FileChange): boolean =>
  a.result !== undefined && a.result === b.result;

/** The path that a change brings into being. */
export const newPathOf = ({ kind, path, renamed_to }: FileChange): string | undefined =>
  renamed_to ?? (kind === 'added' ? path : undefined);

/** As git merges two changes to the same version of a file. */
export function overlapOf(own: FileChange, other: FileChange): Overlap | undefined {
  if (own.renamed_to && other.renamed_to && own.renamed_to !== other.renamed_to) return WHOLE_FILE;
  if (hasSameResult(own, other)) return undefined;
  const kinds = [own.kind, other.kind];
  if (kinds.includes('unknown')) return UNKNOWN;
  if (kinds.includes('deleted') || kinds.includes('added')) return WHOLE_FILE;
  if (!changesText(own) || !changesText(other)) return undefined;
  if (kinds.includes('binary')) return WHOLE_FILE;
  const hunks = clashing(own.hunks!, other.hunks!);
  if (hunks.length === 0) return undefined;
  return { kind: 'conflict', own: hunks, other: clashing(other.hunks!, own.hunks!) };
}
