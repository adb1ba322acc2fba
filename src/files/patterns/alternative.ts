import { looksLikeFile } from './file-names.js';
import { Segment } from './segment.js';
import type { Resolved } from './spelling.js';

/** Any number of segments, or none. */
export const DEEP = '**';
export const ANY_NAME = new Segment('*');

/** A pattern with no braces left. */
export interface Alternative {
  segments: (Segment | typeof DEEP)[];
  /** Its last name, if that looks like a file's but the other path may show it to be a folder. */
  doubtfulName?: string;
  /** Whether it was written with a wildcard. */
  isWild: boolean;
  /** Its folded names, if it is one plain file. */
  file?: string;
}

/** What a path covers: itself, and all beneath it if it may be a folder. */
export function alternativeOf(
  { names, isFolder }: Resolved,
  literal: boolean,
  isFile = literal,
): Alternative {
  const segments = names.map((name) =>
    name === DEEP && !literal ? DEEP : new Segment(name, literal),
  );
  const isWild = segments.some((segment) => segment === DEEP || segment.plain === undefined);
  const last = segments.at(-1);
  if (last === DEEP) return { segments: [...segments.slice(0, -1), ANY_NAME, DEEP], isWild };
  if (isFolder || !last) return { segments: [...segments, ANY_NAME, DEEP], isWild };
  if (!isFile && !looksLikeFile(last.text)) return { segments: [...segments, DEEP], isWild };
  const file = isWild ? undefined : (segments as Segment[]).map(({ plain }) => plain).join('/');
  return { segments, isWild, file, doubtfulName: isFile ? undefined : last.plain };
}
