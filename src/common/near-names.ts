import { distance } from 'fastest-levenshtein';
import { cut } from './text.js';

/** Up to three candidates that `wanted` may be a slip for, nearest first. */
export function nearNames(wanted: string, candidates: Iterable<string>): string[] {
  const target = cut(wanted, 200).toLowerCase();
  const tolerance = Math.min(4, Math.max(1, Math.ceil(target.length / 3)));
  const near: { name: string; score: number }[] = [];
  for (const name of candidates) {
    const other = cut(name, 200).toLowerCase();
    const edits = distance(target, other);
    const [shorter, longer] = other.length < target.length ? [other, target] : [target, other];
    const contained = shorter.length >= 3 && longer.includes(shorter);
    if (contained || edits <= tolerance)
      near.push({ name, score: contained ? Math.min(edits, 2) : edits });
  }
  return near
    .sort((a, b) => a.score - b.score)
    .slice(0, 3)
    .map(({ name }) => name);
}
