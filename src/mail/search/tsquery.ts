import { unique } from '../../common/collections.js';
import type { SearchQuery, Term } from './query-parser.js';
import { quoteLexeme, stem, type Word } from './tokeniser.js';

const SHORTEST_APPROXIMATION = 4;

export interface CompiledTerm {
  tsquery: string;
  negated: boolean;
}

/** A lexeme that a match contains, or begins. */
export interface Sought {
  lexeme: string;
  isPrefix: boolean;
}

export interface CompiledQuery {
  clauses: CompiledTerm[][];
  /** The lexemes of the terms that are not negated, for ranking and snippets. */
  sought: Sought[];
  ranking: string;
}

export const anyOf = (queries: string[]): string => `(${unique(queries).join(' | ')})`;

function operand({ lexeme, isPrefix }: Sought): string {
  return quoteLexeme(lexeme) + (isPrefix ? ':*' : '');
}

/** The words that begin this one. */
function beginningsOf(word: string): string[] {
  const letters = [...word];
  return letters
    .slice(SHORTEST_APPROXIMATION)
    .map((_, index) => letters.slice(0, SHORTEST_APPROXIMATION + index).join(''));
}

class TermCompiler {
  readonly sought: Sought[] = [];

  constructor(
    private readonly term: Term,
    private readonly approximate: boolean,
  ) {}

  compile(): string {
    const { runs, isPrefix } = this.term;
    const steps = runs.map((run, index) => {
      const isLast = index === runs.length - 1;
      return run.word
        ? this.word(run.word, isPrefix && isLast)
        : this.characters(run.characters, isLast);
    });
    return `(${steps.join(' <-> ')})`;
  }

  private word({ whole, parts }: Word, isPrefix: boolean): string {
    const forms = [this.form(whole, isPrefix)];
    // An identifier's parts share its position, so this finds them inside a longer one.
    if (parts.length > 0)
      forms.push(
        `(${parts.map((part, index) => this.form(part, isPrefix && index === parts.length - 1)).join(' <0> ')})`,
      );
    if (this.approximate && !this.term.negated && [...whole].length >= SHORTEST_APPROXIMATION) {
      forms.push(
        this.lexeme(whole, true),
        ...beginningsOf(whole).map((beginning) => this.lexeme(beginning)),
      );
    }
    return anyOf(forms);
  }

  private form(word: string, isPrefix: boolean): string {
    return isPrefix ? this.lexeme(word, true) : this.lexeme(stem(word));
  }

  /** Overlapping pairs; the last character stands alone only where its position is needed. */
  private characters(characters: string[], endsTerm: boolean): string {
    const pairs = characters.map((character, index) => character + (characters[index + 1] ?? ''));
    return (endsTerm && pairs.length > 1 ? pairs.slice(0, -1) : pairs)
      .map((pair) => this.lexeme(pair))
      .join(' <-> ');
  }

  private lexeme(lexeme: string, isPrefix = false): string {
    this.sought.push({ lexeme, isPrefix });
    return operand({ lexeme, isPrefix });
  }
}

/** With `approximate`, a word also matches those that begin it and those that it begins. */
export function compileQuery(query: SearchQuery, approximate: boolean): CompiledQuery {
  const sought: Sought[] = [];
  const clauses = query.map((terms) =>
    terms.map((term) => {
      const compiler = new TermCompiler(term, approximate);
      const tsquery = compiler.compile();
      if (!term.negated) sought.push(...compiler.sought);
      return { tsquery, negated: term.negated };
    }),
  );
  const ranking = unique(sought.map(operand)).join(' | ');
  return { clauses, sought, ranking };
}
