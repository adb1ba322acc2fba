import { cut } from '../../common/text.js';
import { DEEP, type Alternative } from './alternative.js';
import { looksLikeFile } from './file-names.js';

const LONGEST_ANCHOR = 120;

/** Sorts after every character of an anchor, and so ends a range of them. */
export const AFTER_ALL = '\u{10ffff}';

/**
 * The folded text that every covered path begins and ends with. Two patterns can overlap only if
 * both of their anchors agree, which an index can test.
 */
export interface Anchors {
  prefix: string;
  /** Reversed, so that it too is compared from its start. */
  suffix: string;
}

function prefixOf({ segments }: Alternative): string {
  const heads: string[] = [];
  for (const [index, segment] of segments.entries()) {
    if (segment === DEEP)
      return heads.join('/') + (index > 0 && index < segments.length - 1 ? '/' : '');
    heads.push(segment.head);
    if (segment.plain === undefined) break;
  }
  return heads.join('/');
}

function suffixOf({ segments }: Alternative): string {
  const last = segments.at(-1)!;
  // Another pattern may end at such an inner name, and still overlap this one.
  const passesThroughFile = segments
    .slice(0, -1)
    .some((inner) => inner !== DEEP && inner.plain !== undefined && looksLikeFile(inner.plain));
  return last === DEEP || passesThroughFile ? '' : [...last.tail].reverse().join('');
}

export function commonStart(texts: string[]): string {
  const start = [...cut(texts[0]!.split(AFTER_ALL, 1)[0]!, LONGEST_ANCHOR)];
  for (const text of texts) while (!text.startsWith(start.join(''))) start.pop();
  return start.join('');
}

export function anchorsOf(alternatives: Alternative[]): Anchors {
  return {
    prefix: commonStart(alternatives.map(prefixOf)),
    suffix: commonStart(alternatives.map(suffixOf)),
  };
}

export const agree = (a: string, b: string): boolean => a.startsWith(b) || b.startsWith(a);

/** Every start of the anchor, from the empty one to itself. */
export function startsOf(anchor: string): string[] {
  const starts = [''];
  for (const character of anchor) starts.push(starts.at(-1) + character);
  return starts;
}
