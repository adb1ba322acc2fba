import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { commonPath } from '../../src/files/patterns/overlap.js';
import { parsePattern } from '../../src/files/patterns/pattern.js';

const exampleOf = (a, b) => commonPath(parsePattern(a), parsePattern(b));

/** Every sequence of one to `longest` of the parts. */
function enumerate(parts, longest, separator) {
  const levels = [parts];
  while (levels.length < longest)
    levels.push(levels.at(-1).flatMap((head) => parts.map((part) => head + separator + part)));
  return levels.flat();
}

/** What a glob covers, as a regular expression written straight from the documented rules. */
function oracle(glob) {
  const names = glob.replace(/\/$/, '/**').split('/');
  const steps = names.map((name, index) => {
    if (name === '**') return index === names.length - 1 ? '(/[^/]+)+' : '(/[^/]+)*';
    const characters = name
      .replaceAll('.', '\\.')
      .replaceAll('[!', '[^/')
      .replaceAll('*', '[^/]*')
      .replaceAll('?', '[^/]');
    return `/(?=[^/])${characters.replace(/\{(.*?),(.*?)\}/, '($1|$2)')}`;
  });
  const beneath = glob.endsWith('.x') ? '' : '(/[^/]+)*';
  const expression = new RegExp(`^${steps.join('')}${beneath}$`);
  return (path) => expression.test(`/${path}`);
}

function agreesWithEnumeration(globs, universe) {
  const seen = new Set();
  fc.assert(
    fc.property(globs, globs, (a, b) => {
      const [inA, inB] = [oracle(a), oracle(b)];
      const example = exampleOf(a, b);
      seen.add(example !== undefined);
      if (example === undefined)
        expect(universe.find((path) => inA(path) && inB(path))).toBeUndefined();
      else expect([inA(example), inB(example)]).toEqual([true, true]);
    }),
    { numRuns: 1000 },
  );
  expect(seen).toEqual(new Set([true, false]));
}

describe('overlap', () => {
  const cases = JSON.parse(readFileSync('test/fixtures/overlap.json', 'utf8'));

  it.each(cases)('of $a and $b is $overlap, in both orders', ({ a, b, overlap }) => {
    expect([exampleOf(a, b) !== undefined, exampleOf(b, a) !== undefined]).toEqual([
      overlap,
      overlap,
    ]);
  });

  it('agrees with enumeration within a name', () => {
    const tokens = fc.array(fc.constantFrom('a', 'b', '*', '?', '{a,bb}'), {
      minLength: 1,
      maxLength: 4,
    });
    const globs = tokens
      .map((parts) => `${parts.join('')}.x`)
      .filter((glob) => glob.split('{').length < 3);
    agreesWithEnumeration(
      globs,
      ['', ...enumerate(['a', 'b'], 9, '')].map((name) => `${name}.x`),
    );
  });

  it('agrees with the rules on whether a glob covers a plain file', () => {
    const token = fc.constantFrom('a', 'b', 'ab', '*', '*', '?', '[ab]', '[!a]', '/', '/**/');
    const globs = fc
      .array(token, { maxLength: 6 })
      .map((parts) => `v${parts.join('')}v.x`)
      .filter((glob) => !/\/\/|\/\[|[^/]\*\*|\*\*[^/]/.test(glob));
    const paths = fc
      .array(fc.constantFrom('a', 'b', 'c', 'a/b'), { maxLength: 6 })
      .map((parts) => `v${parts.join('')}v.x`);
    fc.assert(
      fc.property(paths, globs, (path, glob) => {
        expect(exampleOf(path, glob)).toBe(oracle(glob)(path) ? path : undefined);
      }),
      { numRuns: 3000 },
    );
  });

  it('agrees with enumeration across folders', () => {
    const inner = fc.constantFrom('a', 'b', '*', '**', 'a*', '*b', '{a,b}');
    const last = fc.oneof(inner, fc.constantFrom('f.x', '*.x', 'a/', '*/'));
    const globs = fc
      .tuple(fc.array(inner, { maxLength: 2 }), last)
      .map(([folders, name]) => [...folders, name].join('/'));
    agreesWithEnumeration(globs, enumerate(['a', 'b', 'ab', 'f.x', 'a.x'], 6, '/'));
  });

  it('agrees with enumeration on character classes', () => {
    const token = fc.constantFrom('a', 'c', '?', '[ab]', '[b-d]', '[!a]', '[!b-c]');
    const globs = fc.tuple(token, token).map(([first, second]) => `v${first}${second}.x`);
    const names = enumerate([...'abcde'], 2, '').map((name) => `v${name}.x`);
    fc.assert(
      fc.property(globs, globs, (a, b) => {
        const overlaps = names.some((name) => oracle(a)(name) && oracle(b)(name));
        expect(exampleOf(a, b) !== undefined).toBe(overlaps);
      }),
      { numRuns: 500 },
    );
  });

  it('decides patterns that would make a backtracking matcher run for ever', () => {
    expect(exampleOf(`${'*a'.repeat(60)}b*.x`, `${'a'.repeat(200)}.x`)).toBeUndefined();
    expect(exampleOf(`${'**/a/'.repeat(40)}b/*.x`, `${'a/'.repeat(100)}f.x`)).toBeUndefined();
  });
});
