import { DEEP, type Alternative } from './alternative.js';

/** What an ordinary glob stays within, even with a few alternatives. */
const FREE_POINTS = 16;

function pointsOf(segment: Alternative['segments'][number]): number {
  if (segment === DEEP) return 4;
  const { text, plain, hasOneStar } = segment;
  return plain !== undefined || hasOneStar ? 1 + (text.length >> 5) : 24 + 2 * text.length;
}

/** One file or folder, with no wildcard and no braces of its own. */
export const isPlain = (alternatives: Alternative[]): boolean =>
  alternatives.length === 1 && !alternatives[0]!.isWild;

/** What keeping a pattern costs every call that must be compared with it, beyond an ordinary one. */
export function intricacyOf(alternatives: Alternative[]): number {
  if (isPlain(alternatives)) return 0;
  let points = -FREE_POINTS;
  for (const { segments } of alternatives)
    for (const segment of segments) points += pointsOf(segment);
  return Math.max(0, points);
}
