import { entry } from '../../common/collections.js';
import { casesOf, fold } from './letter-case.js';
import { ESCAPE } from './spelling.js';

/** The characters that one step accepts. */
export interface Characters {
  /** Set when it is a single character, in any case. */
  only?: string;
  /** Code points at which membership may change. */
  bounds: number[];
  has(character: string): boolean;
}

export interface Step {
  on: Characters;
  to: number;
}

/** An automaton over characters. It starts in state 0. */
export interface Automaton {
  steps: Step[][];
  accepting: number;
}

const ROUTE_BRACKETS = /^\[+[^[\]]+\]+(?=$|\.)/;
/** A bracket that opens no class takes what it looked through, so that is not looked through again. */
const TOKEN = new RegExp(
  String.raw`${ESCAPE}.|\[(?:[!^]|(?![!^]))[^${ESCAPE}][^\]${ESCAPE}]*\]|(\[[^\]${ESCAPE}]*)|.`,
  'gsu',
);

const ANY: Characters = { bounds: [], has: () => true };

function exactly(character: string): Characters {
  const folded = fold(character);
  return { only: character, bounds: [], has: (other) => fold(other) === folded };
}

/** Shared, as a kept segment has one for each character. */
const ASCII = Array.from({ length: 0x80 }, (_, code) => exactly(String.fromCharCode(code)));

function characterClass(token: string): Characters {
  const negated = /^\[[!^]/.test(token);
  const ranges = [...token.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)].map(
    ([, low, high]) => [low!.codePointAt(0)!, (high ?? low!).codePointAt(0)!] as const,
  );
  const isListed = (character: string): boolean =>
    ranges.some(
      ([low, high]) => low <= character.codePointAt(0)! && character.codePointAt(0)! <= high,
    );
  const has = (character: string): boolean => casesOf(character).some(isListed) !== negated;
  const known = new Map<string, boolean>();
  return {
    bounds: ranges.flatMap(([low, high]) => [low, high, low - 1, high + 1]),
    has: (character) =>
      character < '\x80' ? entry(known, character, () => has(character)) : has(character),
  };
}

/** Web frameworks name routes `[id]` or `[id].tsx`, so such brackets need no escape. */
export function withoutNeedlessEscapes(name: string): string {
  const bare = name.replaceAll(ESCAPE, '');
  return ROUTE_BRACKETS.test(bare) && !/[*?]|^[^\]]*\].*\[/s.test(bare) ? bare : name;
}

interface Token {
  text: string;
  isWild: boolean;
}

function tokensOf(name: string, literal: boolean): Token[] {
  const plainStart = literal ? name : (ROUTE_BRACKETS.exec(name)?.[0] ?? '');
  const rest = [...name.slice(plainStart.length).matchAll(TOKEN)].flatMap(([token, unclosed]) =>
    unclosed ? [...unclosed] : token,
  );
  return [
    ...[...plainStart.replaceAll(ESCAPE, '')].map((text) => ({ text, isWild: false })),
    ...rest.map((token) => ({
      text: token.replace(ESCAPE, ''),
      isWild: /^[*?]|^\[./s.test(token),
    })),
  ];
}

function automatonOf(tokens: Token[]): Automaton {
  const steps: Step[][] = [[]];
  const link = (from: number, on: Characters, to = steps.push([]) - 1): number => {
    steps[from]!.push({ on, to });
    return to;
  };
  let state = 0;
  for (const [index, { text, isWild }] of tokens.entries()) {
    if (!isWild) state = link(state, exactly(text));
    else if (text === '?') state = link(state, ANY);
    else if (text === '*') {
      if (tokens[index - 1]?.text !== '*') link(state, ANY, state);
    } else {
      // A class also matches its own text, as files are named `draft[1].md`.
      const next = link(state, characterClass(text));
      const beforeBracket = [...text.slice(0, -1)].reduce(
        (from, character) => link(from, exactly(character)),
        state,
      );
      state = link(beforeBracket, exactly(']'), next);
    }
  }
  return { steps, accepting: state };
}

function charactersOf({ text, isWild }: Token): Characters | undefined {
  if (!isWild) return ASCII[text.charCodeAt(0)] ?? exactly(text);
  return text === '*' ? undefined : text === '?' ? ANY : characterClass(text);
}

const textsIn = (tokens: Token[]): string[] =>
  fold(tokens.map(({ text, isWild }) => (isWild ? '/' : text)).join(''))
    .split('/')
    .filter(Boolean);

const joined = (tokens: Token[]): string => tokens.map(({ text }) => text).join('');

/** One name in a path. With `literal`, its wildcards are plain text. */
export class Segment {
  readonly text: string;
  /** The folded name, if it has no wildcard. */
  readonly plain?: string;
  /** The folded text before its first wildcard, and after its last. */
  readonly head: string;
  readonly tail: string;
  /** The folded stretches of text between its wildcards, if it has several. */
  readonly inner?: string[];
  /** Its only wildcard is one `*`. */
  readonly hasOneStar: boolean;
  /** What each character must be, with nothing for a star. Made when first needed. */
  private wanted?: (Characters | undefined)[];

  constructor(
    readonly name: string,
    private readonly literal = false,
  ) {
    const tokens = /[*?[]/.test(name)
      ? tokensOf(name, literal)
      : [{ text: name.replaceAll(ESCAPE, ''), isWild: false }];
    const firstWild = tokens.findIndex(({ isWild }) => isWild);
    const lastWild = tokens.findLastIndex(({ isWild }) => isWild);
    this.text = joined(tokens);
    this.tail = fold(joined(tokens.slice(lastWild + 1)));
    this.head = firstWild < 0 ? this.tail : fold(joined(tokens.slice(0, firstWild)));
    this.hasOneStar = firstWild === lastWild && tokens[firstWild]?.text === '*';
    if (firstWild < 0) this.plain = this.tail;
    if (firstWild < lastWild) this.inner = textsIn(tokens.slice(firstWild, lastWild));
  }

  /**
   * Whether it matches a plain name that has no bracket, which a class could match as text. Only
   * the last star is ever gone back to, so this takes no more than the product of the lengths.
   */
  matches(name: string): boolean {
    const wanted = (this.wanted ??= tokensOf(this.name, this.literal).map(charactersOf));
    const characters = [...name];
    let [at, next, afterStar, starEnd] = [0, 0, -1, 0];
    while (at < characters.length) {
      if (next < wanted.length && !wanted[next]) {
        afterStar = ++next;
        starEnd = at;
      } else if (wanted[next]?.has(characters[at]!)) {
        at++;
        next++;
      } else if (afterStar < 0) return false;
      else {
        at = ++starEnd;
        next = afterStar;
      }
    }
    return wanted.slice(next).every((star) => !star);
  }

  /** Built for each comparison and not kept: few need one, and it is large. */
  automaton(): Automaton {
    return automatonOf(tokensOf(this.name, this.literal));
  }
}
