import { runsOf, type Run } from './tokeniser.js';

/** Words that must follow one another: a quoted phrase, a path, or just one word. */
export interface Term {
  runs: Run[];
  negated: boolean;
  /** Its last word ended in `*`. */
  isPrefix: boolean;
}

/** Every clause must match; a clause matches if any of its terms does. */
export type SearchQuery = Term[][];

const TOKEN = /(-?)(?:["“”＂]([^"“”＂]*)["“”＂]?(\*?)|([^\s"“”＂]+))/gu;

/** Any text is a query: what has no letters or digits is passed over. */
export function parseQuery(text: string): SearchQuery {
  const clauses: SearchQuery = [];
  const tokens = [...text.matchAll(TOKEN)];
  let joinsPrevious = false;
  for (const [position, [token, minus, phrase, star, bare]] of tokens.entries()) {
    if (/^or$/i.test(token) && clauses.length > 0 && position < tokens.length - 1) {
      joinsPrevious = true;
      continue;
    }
    const words = phrase ?? bare!;
    const runs = [...runsOf(words)];
    if (runs.length === 0) continue;
    // `--force` is a flag to find, not a word to exclude.
    const negated = minus === '-' && !bare?.startsWith('-');
    const term = { runs, negated, isPrefix: star === '*' || /[\p{L}\p{N}][*＊]$/u.test(words) };
    if (joinsPrevious) clauses.at(-1)!.push(term);
    else clauses.push([term]);
    joinsPrevious = false;
  }
  return clauses;
}
