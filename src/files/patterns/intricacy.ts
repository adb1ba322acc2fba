import { DEEP, type Route } from './route.js';

/** What an ordinary glob stays within, even with a few alternatives. */
const FREE_POINTS = 16;

function pointsOf(segment: Route['segments'][number]): number {
  if (segment === DEEP) return 4;
  const { text, plain, hasOneStar } = segment;
  return plain !== undefined || hasOneStar ? 1 + (text.length >> 5) : 24 + 2 * text.length;
}

/** One file or folder, with no wildcard and no braces of its own. */
export const isPlain = (routes: Route[]): boolean => routes.length === 1 && !routes[0]!.isWild;

/** What keeping a pattern costs every call that must be compared with it, beyond an ordinary one. */
export function intricacyOf(routes: Route[]): number {
  if (isPlain(routes)) return 0;
  let points = -FREE_POINTS;
  for (const { segments } of routes) for (const segment of segments) points += pointsOf(segment);
  return Math.max(0, points);
}
