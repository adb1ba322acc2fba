import { unique } from '../../common/collections.js';
import { cut } from '../../common/text.js';
import { runsOf, type Run } from './tokeniser.js';
import type { Sought } from './tsquery.js';

const SNIPPET_CHARACTERS = 200;
const LEAD_IN = 50;
const MOST_HITS_WEIGHED = 200;
const MOST_HIGHLIGHTS = 10;

interface Hit {
  text: string;
  index: number;
}

/** What is sought, arranged so that a long query costs no more for each word of a body. */
class Finder {
  private readonly whole = new Set<string>();
  private readonly prefixes = new Set<string>();
  private readonly prefixLengths: number[];

  constructor(sought: Sought[]) {
    for (const { lexeme, isPrefix } of sought) (isPrefix ? this.prefixes : this.whole).add(lexeme);
    this.prefixLengths = unique([...this.prefixes].map(({ length }) => length));
  }

  hitsIn(text: string): Hit[] {
    const hits: Hit[] = [];
    for (const run of runsOf(text)) {
      if (!run.word) hits.push(...this.hitsInUnspaced(run));
      else if (run.word.lexemes.some(this.isSought)) hits.push(run);
      if (hits.length >= MOST_HITS_WEIGHED) break;
    }
    return hits.slice(0, MOST_HITS_WEIGHED);
  }

  private readonly isSought = (lexeme: string): boolean =>
    this.whole.has(lexeme) ||
    this.prefixLengths.some(
      (length) => length <= lexeme.length && this.prefixes.has(lexeme.slice(0, length)),
    );

  /** The first place of each character, or pair of them, that is sought. */
  private hitsInUnspaced(run: Run): Hit[] {
    const hits = new Map<string, Hit>();
    let [previous, index] = ['', run.index];
    for (const character of run.text) {
      for (const text of [previous + character, character]) {
        if (this.whole.has(text) && !hits.has(text))
          hits.set(text, { text, index: index + character.length - text.length });
      }
      previous = character;
      index += character.length;
    }
    return [...hits.values()];
  }
}

/** The stretch of a body with the most different matches, and the words that matched. */
export function snippetOf(
  { subject, body_md }: { subject: string; body_md: string },
  sought: Sought[],
): { snippet: string; highlights: string[] } {
  const finder = new Finder(sought);
  const hits = finder.hitsIn(body_md);
  const wordsFrom = ({ index }: Hit): string[] =>
    unique(
      hits
        .filter((hit) => hit.index >= index && hit.index < index + SNIPPET_CHARACTERS - LEAD_IN)
        .map(({ text }) => text),
    );
  let best = { index: 0, words: [] as string[] };
  for (const hit of hits) {
    const words = wordsFrom(hit);
    if (words.length > best.words.length) best = { index: hit.index, words };
  }

  let start = body_md.length <= SNIPPET_CHARACTERS ? 0 : Math.max(0, best.index - LEAD_IN);
  if (start > 0) start += body_md.slice(start, best.index).search(/\s/) + 1;
  if (/[\udc00-\udfff]/.test(body_md.charAt(start))) start++;
  const shown = cut(body_md.slice(start), SNIPPET_CHARACTERS);
  const snippet =
    (start > 0 ? '…' : '') +
    shown.replace(/\s+/g, ' ').trim() +
    (start + shown.length < body_md.length ? '…' : '');
  const matched = [...finder.hitsIn(subject), ...finder.hitsIn(shown)].map(({ text }) =>
    cut(text, SNIPPET_CHARACTERS),
  );
  return { snippet, highlights: unique(matched).slice(0, MOST_HIGHLIGHTS) };
}
