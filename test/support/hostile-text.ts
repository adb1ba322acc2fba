import { range } from './processes.js';

/** What some parser here treats specially. */
const FRAGMENTS = [
  ...'\n\r\t >-+*_#=`~|:[]()<{},!?./\\"\'%@$^&;aZ9'.split(''),
  ...['\n\n', '    ', '> ', '- ', '1. ', '# ', '```', '[ ] ', '[x] ', '[a]: ', '-|-', '**', '\\['],
  ...[
    'TODO',
    'TODO:',
    'TODO(',
    're:',
    ' or ',
    '.git',
    '../',
    '.ts',
    'src/',
    ':1',
    '#L1',
    'http://',
  ],
  ...[
    '\u2028',
    '\u00a0',
    '\u0301',
    '\u0345',
    '文',
    '：',
    'ｱ',
    '㌀',
    'ﷺ',
    'ß',
    'İ',
    '𠮷',
    '😀',
    'aB',
  ],
];

const han = (random) => String.fromCodePoint(0x4e00 + random.below(20_000));
const letters = (random, count) =>
  range(count)
    .map(() => String.fromCharCode(97 + random.below(26)))
    .join('');
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

/** Each is a start, a part to repeat, and an end. A part may be made anew each time. */
export const SHAPES = {
  'quoted headings': ['TODO\n\n', '> # a\nb\n'],
  'dashes after TODO': ['TODO', '-', 'x\u2028y'],
  'TODOs on one line': ['', 'TODO:a ', '\u2028x'],
  'an unclosed link definition': ['TODO\n\n[', 'a\n'],
  'wide tables of short rows': [
    'TODO\n\n',
    `${'|a'.repeat(200)}\n${'|-'.repeat(200)}\n${'b\n'.repeat(200)}\n`,
  ],
  'blank lines in a deep list': [`${'- '.repeat(100)}TODO: a`, '\n'],
  'nested quotations': ['TODO\n\n', '>'],
  'nested lists': ['TODO\n\n', '- ', 'a'],
  'empty list items': ['TODO\n\n', '-\n'],
  'tiny paragraphs': ['TODO\n\n', (random) => `${letters(random, 2)}\n\n`],
  tabs: ['TODO', '\t', 'a'],
  'distinct tasks': ['', (random) => `[ ] ${letters(random, 4)}\n`],
  'ticks with remarks': ['', (random) => `[x] ${letters(random, 2)}, b (c) - d: e. f\n`],
  'tiny sentences': ['Blocked? ', 'a. '],
  'decisions that are questions': ['', 'decided? '],
  'addresses with question marks': ['', 'http:????????'],
  'distinct paths': ['', (random) => `${letters(random, 3)}.c `],
  'long runs of punctuation': ['', `${'.'.repeat(290)}a `],
  'line numbers': ['', `a${':1'.repeat(145)}a `],
  'one letter': ['', 'a '],
  'one word': ['', 'a'],
  'distinct words': ['', (random) => `${letters(random, 4)} `],
  'identifiers of many parts': [
    '',
    (random) =>
      `${range(30)
        .map(() => capitalised(letters(random, 3)))
        .join('')} `,
  ],
  'distinct short identifiers': [
    '',
    (random) => `${letters(random, 3)}${capitalised(letters(random, 3))} `,
  ],
  'combining marks': ['a', '\u0345\u0301'],
  'one Chinese character': ['', '文'],
  'random Chinese': ['', han],
  'characters that expand': ['', '㌖'],
  'Thai that expands': ['', 'ำ'],
  'words that expand': ['', (random) => `ﷺ${letters(random, 3)} `],
};

/** The shape, repeated to at most this many bytes. */
export function textOf([start, part, end = ''], bytes, random) {
  let text = start;
  for (let left = bytes - Buffer.byteLength(start + end); ;) {
    const next = typeof part === 'function' ? part(random) : part;
    if ((left -= Buffer.byteLength(next)) < 0) return text + end;
    text += next;
  }
}

export function randomShape(random) {
  const some = (least, most) =>
    range(least + random.below(most - least + 1))
      .map(() => random.pick(FRAGMENTS))
      .join('');
  return [some(0, 3), some(1, 4), some(0, 2)];
}
