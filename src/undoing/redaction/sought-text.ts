import { unique } from '../../common/collections.js';
import { characterCount, normalise } from '../../common/text.js';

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

export const fold = (text: string): string => upperCase(text).replace(GAP, ' ');

/** A shorter text would be found in other words too. A run of white space counts as one character. */
export const isLongEnough = (text: string): boolean =>
  characterCount(fold(text.trim())) >= SHORTEST_TEXT;

function wholeSpans(folded: string, needle: string): Span[] {
  const spans: Span[] = [];
  for (let at = folded.indexOf(needle); at >= 0; at = folded.indexOf(needle, at + needle.length))
    spans.push([at, at + needle.length]);
  return spans;
}

/** The stretches that end in a cut: before an ellipsis, or at the end of a text that was cut. */
const cutStretches = (folded: string, isCut: boolean): RegExpExecArray[] => [
  ...folded.matchAll(isCut ? /[^…]+/g : /(?<![^…])[^…]+(?=…)/g),
];

/** Where only its beginning is left. */
function cutSpans(stretches: RegExpExecArray[], needle: string): Span[] {
  const head = needle.slice(0, SHORTEST_TEXT);
  return stretches.flatMap(({ 0: stretch, index }): Span[] => {
    let at = stretch.indexOf(head, stretch.length - Math.min(needle.length, LONGEST_CUT_TEXT));
    while (at >= 0 && !needle.startsWith(stretch.slice(at))) at = stretch.indexOf(head, at + 1);
    return at < 0 ? [] : [[index + at, index + stretch.length]];
  });
}

/** In order, with those that overlap as one. */
function merged(spans: Span[]): Span[] {
  const apart: Span[] = [];
  for (const [from, to] of spans.toSorted(([a], [b]) => a - b)) {
    const last = apart.at(-1);
    if (last && from < last[1]) last[1] = Math.max(last[1], to);
    else apart.push([from, to]);
  }
  return apart;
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

/** What must stand before and after a text for it to be taken. Each sees a few characters, in upper case. */
export interface Surroundings {
  before: RegExp;
  after: RegExp;
}

const SURROUNDING_CHARACTERS = 24;

/** Texts to take out of others, in any letter case, and however they were wrapped, indented or quoted. */
export class SoughtText {
  private readonly needles: string[];

  constructor(
    texts: string | string[],
    private readonly surroundings?: Surroundings,
  ) {
    const spellings = [texts]
      .flat()
      .flatMap((text) => [text, normalise(text, 'NFC'), normalise(text, 'NFD')]);
    this.needles = unique(spellings.map((each) => fold(each.trim()))).filter(Boolean);
  }

  isIn(text: string, { isCut = false } = {}): boolean {
    return this.spansIn(text, isCut).length > 0;
  }

  removeFrom(text: string, { isCut = false } = {}): string {
    return blankOut(text, merged(this.spansIn(text, isCut)));
  }

  private spansIn(text: string, isCut: boolean): Span[] {
    const folded = fold(text);
    const begun = this.needles.filter((needle) => folded.includes(needle.slice(0, SHORTEST_TEXT)));
    if (begun.length === 0) return [];
    const stretches = isCut || folded.includes('…') ? cutStretches(folded, isCut) : [];
    const { before, after } = this.surroundings ?? {};
    return begun
      .flatMap((needle) => [...wholeSpans(folded, needle), ...cutSpans(stretches, needle)])
      .filter(
        ([from, to]) =>
          !this.surroundings ||
          (before!.test(folded.slice(Math.max(0, from - SURROUNDING_CHARACTERS), from)) &&
            after!.test(folded.slice(to, to + SURROUNDING_CHARACTERS))),
      );
  }
}
