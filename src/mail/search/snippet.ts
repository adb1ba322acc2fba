import { unique } from '../../core/collections.js';
import { cut } from '../../core/text.js';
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

function hitsIn(run: Run, sought: Sought[]): Hit[] {
  if (run.word) {
    const { lexemes } = run.word;
    const matches = sought.some(({ lexeme, isPrefix }) =>
      isPrefix ? lexemes.some((own) => own.startsWith(lexeme)) : lexemes.includes(lexeme),
    );
    return matches ? [run] : [];
  }
  return sought
    .map(({ lexeme }) => ({ text: lexeme, index: run.index + run.text.indexOf(lexeme) }))
    .filter(({ index }) => index >= run.index)
    .sort((a, b) => a.index - b.index);
}

function findHits(text: string, sought: Sought[]): Hit[] {
  const hits: Hit[] = [];
  for (const run of runsOf(text)) {
    if (hits.push(...hitsIn(run, sought)) >= MOST_HITS_WEIGHED) break;
  }
  return hits;
}

/** The stretch of a body with the most different matches, and the words that matched. */
export function snippetOf(
  { subject, body_md }: { subject: string; body_md: string },
  sought: Sought[],
): { snippet: string; highlights: string[] } {
  const hits = findHits(body_md, sought);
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
  const matched = [...findHits(subject, sought), ...findHits(shown, sought)].map(({ text }) =>
    cut(text, SNIPPET_CHARACTERS),
  );
  return { snippet, highlights: unique(matched).slice(0, MOST_HIGHLIGHTS) };
}
