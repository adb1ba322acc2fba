import type { ComponentChild } from 'preact';

/** A Latin word matches whole, so "in" is not marked inside "login"; Chinese matches anywhere. */
function patternOf(word: string): string {
  const edge = (character: string): string => (/[a-z\d]/i.test(character) ? '[A-Za-z\\d]' : '[]');
  const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return `(?<!${edge(word.at(0)!)})${literal}(?!${edge(word.at(-1)!)})`;
}

export function marked(text: string, words: string[]): ComponentChild {
  if (words.length === 0) return text;
  const longestFirst = words.toSorted((a, b) => b.length - a.length);
  return text
    .split(new RegExp(`(${longestFirst.map(patternOf).join('|')})`))
    .map((piece, index) => (index % 2 === 1 ? <mark>{piece}</mark> : piece));
}
