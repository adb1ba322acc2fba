import { unique } from '../../core/collections.js';
import { characterCount, normalise } from '../../core/text.js';

export const REDACTED = '[redacted]';
export const SHORTEST_TEXT = 8;

/** The service cuts no text later than this. */
const LONGEST_CUT_TEXT = 32_000;

/** White space, with the quotation marks that begin a line. */
const GAP = /\s*[\r\n\u2028\u2029][\s>]*|\s+/g;

type Span = [from: number, to: number];

/** Each character stays in its place, so ß is left alone. */
function upperCase(text: string): string {
  const upper = text.toUpperCase();
  if (upper.length === text.length) return upper;
  return text.replace(/./gsu, (each) =>
    each.toUpperCase().length === each.length ? each.toUpperCase() : each,
  );
}

const fold = (text: string): string => upperCase(text).replace(GAP, ' ');

/** A shorter text would be found in other words too. A run of white space counts as one character. */
export const isLongEnough = (text: string): boolean =>
  characterCount(fold(text.trim())) >= SHORTEST_TEXT;

function wholeSpans(folded: string, needle: string): Span[] {
  const spans: Span[] = [];
  for (let at = folded.indexOf(needle); at >= 0; at = folded.indexOf(needle, at + needle.length))
    spans.push([at, at + needle.length]);
  return spans;
}

/** Where only its beginning is left: before an ellipsis, or at the end of a text that was cut. */
function cutSpans(folded: string, needle: string, isCut: boolean): Span[] {
  const head = needle.slice(0, SHORTEST_TEXT);
  const stretches = [...folded.matchAll(isCut ? /[^…]+/g : /(?<![^…])[^…]+(?=…)/g)];
  return stretches.flatMap(({ 0: stretch, index }): Span[] => {
    let at = stretch.indexOf(head, stretch.length - Math.min(needle.length, LONGEST_CUT_TEXT));
    while (at >= 0 && !needle.startsWith(stretch.slice(at))) at = stretch.indexOf(head, at + 1);
    return at < 0 ? [] : [[index + at, index + stretch.length]];
  });
}

/** The spans are of the folded text, in order. */
function blankOut(text: string, spans: Span[]): string {
  if (spans.length === 0) return text;
  const gaps = [...text.matchAll(GAP)].reverse();
  let shift = 0;
  const unfolded = (place: number): number => {
    while (gaps.length > 0 && gaps.at(-1)!.index < place + shift)
      shift += gaps.pop()![0].length - 1;
    return place + shift;
  };
  const edges = [0, ...spans.flat().map(unfolded), text.length];
  return edges
    .flatMap((edge, index) => (index % 2 === 0 ? [text.slice(edge, edges[index + 1])] : []))
    .join(REDACTED);
}

/** A text to take out of others, in any letter case, and however it was wrapped, indented or quoted. */
export class SoughtText {
  private readonly needles: string[];

  constructor(text: string) {
    const spellings = [text, normalise(text, 'NFC'), normalise(text, 'NFD')];
    this.needles = unique(spellings.map((each) => fold(each.trim())));
  }

  isIn(text: string): boolean {
    return this.needles.some(
      (needle) => text.length >= needle.length && fold(text).includes(needle),
    );
  }

  removeFrom(text: string, { isCut = false } = {}): string {
    for (const needle of this.needles) {
      const folded = fold(text);
      if (!folded.includes(needle.slice(0, SHORTEST_TEXT))) continue;
      text = blankOut(text, wholeSpans(folded, needle));
      if (isCut || text.includes('…')) text = blankOut(text, cutSpans(fold(text), needle, isCut));
    }
    return text;
  }
}
