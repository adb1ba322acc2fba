import { stem as stemEnglish } from 'porter2';
import { unique } from '../../common/collections.js';
import { cut, nameKey, normalise } from '../../common/text.js';

/** Scripts written without spaces, which are found by any substring. */
const UNSPACED = String.raw`\u3099-\u309a\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}ーｰ\uff9e-\uff9f`;
const RUN = new RegExp(
  String.raw`([${UNSPACED}]+)|(?:[a-zA-Z0-9_]|(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+`,
  'gu',
);
const NOT_LETTER = /[^\p{L}\p{M}\p{N}]/gu;
const PART_BOUNDARY =
  /_+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|(?<=\p{L}{3})(?=\p{N}+$)/u;

const LONGEST_WORD = 100;
/** One character such as ㌖ is normalised to as many as six, so only a text's first are indexed. */
const SQUARED_WORD = /[\u3200-\u33ff]/g;
const MOST_SQUARED = 1000;
const REMEMBERED_WORDS = 50_000;

/** A word or identifier, folded: `getUserById` is `getuserbyid`, with four parts. */
export interface Word {
  whole: string;
  /** Empty unless it has several. */
  parts: string[];
  /** What the index holds for it: the whole and the parts, each as written and stemmed. */
  lexemes: string[];
}

/** A stretch of the text: one word, or characters of a script without spaces. */
export type Run = { text: string; index: number } & (
  { word: Word } | { word?: undefined; characters: string[] }
);

/** Snowball English. Its version is pinned: other stems need a new revision of the index. */
export function stem(word: string): string {
  return /^[a-z]{3,}$/.test(word) ? stemEnglish(word) : word;
}

const isAscii = (text: string): boolean => /^\w*$/.test(text);

const fold = (text: string): string =>
  isAscii(text) ? text.toLowerCase().replaceAll('_', '') : nameKey(text).replace(NOT_LETTER, '');

function analyse(written: string): Word {
  const normal = cut(isAscii(written) ? written : written.normalize('NFKC'), LONGEST_WORD);
  const whole = fold(normal);
  const split = /^[A-Z]?[a-z]*$/.test(normal) ? [] : normal.split(PART_BOUNDARY);
  const parts = split.length > 1 ? split.map(fold).filter(Boolean) : [];
  if (parts.length > 1)
    return { whole, parts, lexemes: unique([whole, ...parts, stem(whole), ...parts.map(stem)]) };
  const stemmed = stem(whole);
  return { whole, parts: [], lexemes: stemmed === whole ? [whole] : [whole, stemmed] };
}

const remembered = new Map<string, Word>();

function wordFor(text: string): Word {
  let word = remembered.get(text);
  if (word) return word;
  if (remembered.size >= REMEMBERED_WORDS) remembered.clear();
  // A long substring would keep its whole message alive, so the key is a copy.
  const written = text.length < 13 ? text : Buffer.from(cut(text, LONGEST_WORD * 3)).toString();
  remembered.set(written, (word = analyse(written)));
  return word;
}

/** Splits text the same way on every platform, which PostgreSQL's own parser does not. */
export function* runsOf(text: string): Generator<Run> {
  let squaredWords = 0;
  for (const { 0: run, 1: unspaced, index } of text.matchAll(RUN)) {
    const word = unspaced ? undefined : wordFor(run);
    if (word?.whole) yield { text: run, index, word };
    if (!unspaced) continue;
    const kept = unspaced.replace(SQUARED_WORD, (word) =>
      ++squaredWords > MOST_SQUARED ? '' : word,
    );
    const characters = [...fold(normalise(kept, 'NFKC'))];
    if (characters.length > 0) yield { text: run, index, characters };
  }
}

/** The lexemes at each position. A word takes one; so does a character, with the pair it begins. */
export function positionsOf(text: string): string[][] {
  const positions: string[][] = [];
  for (const run of runsOf(text)) {
    if (run.word) positions.push(run.word.lexemes);
    else
      run.characters.forEach((character, index, all) =>
        positions.push(
          index + 1 < all.length ? [character, character + all[index + 1]] : [character],
        ),
      );
  }
  return positions;
}

/** A lexeme as tsvector and tsquery text. It is letters and digits, so it needs no escapes. */
export const quoteLexeme = (lexeme: string): string => `'${lexeme}'`;

/** Every piece has it and every query asks for it, which narrows the index to one project. */
export const projectLexeme = (projectId: number): string => quoteLexeme(`#${projectId}`);
