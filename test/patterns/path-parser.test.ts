import fc from 'fast-check';
import { commonPath } from '../../src/files/patterns/overlap.js';
import { parsePattern } from '../../src/files/patterns/pattern.js';
import { PathError } from '../../src/files/patterns/spelling.js';

const SYNTAX = [...'/\\*?{},[]()!.-~: aBé文İß', '**', '..', '\\[', '\\]', 'C:', '.ts', 'e\u0301'];
const anyText = fc.oneof(
  {
    weight: 4,
    arbitrary: fc
      .array(fc.constantFrom(...SYNTAX), { maxLength: 10 })
      .map((parts) => parts.join('')),
  },
  // NUL is refused at the door.
  fc.string({ unit: 'binary' }).filter((text) => !text.includes('\0')),
);

function parsed(text) {
  try {
    return parsePattern(text);
  } catch (error) {
    if (!(error instanceof PathError)) throw error;
  }
}

const anyPattern = anyText.map(parsed).filter(Boolean);

describe('the path parser', () => {
  it('gives any text a pattern or a reason, and the stored path reads back the same', () => {
    fc.assert(
      fc.property(anyText, (text) => {
        const pattern = parsed(text);
        if (!pattern) return;
        const { key, prefix, suffix } = pattern;
        expect(parsePattern(pattern.path)).toMatchObject({ key, prefix, suffix });
        expect(commonPath(pattern, parsePattern(pattern.path))).toBeDefined();
      }),
      { numRuns: 10_000 },
    );
  });

  it('makes patterns whose overlap is the same in both orders', () => {
    fc.assert(
      fc.property(anyPattern, anyPattern, (a, b) => {
        expect(commonPath(a, b) === undefined).toBe(commonPath(b, a) === undefined);
      }),
      { numRuns: 3000 },
    );
  });

  it.each([
    ['./src//lib/../a.ts', 'src/a.ts'],
    ['src\\auth\\x.ts', 'src/auth/x.ts'],
    ['/work/shop/src/a.ts', 'src/a.ts'],
    ['/work/shop/nested/a.ts', 'a.ts'],
    ['c:\\Shop\\a.ts', 'a.ts'],
    ['/work/shop', '.'],
  ])('reads %s as %s', (typed, path) => {
    expect(
      parsePattern(typed, { folders: ['/work/shop', '/work/shop/nested', 'C:/Shop'] }).path,
    ).toBe(path);
  });

  it.each([
    ['', /empty/],
    ['../a.ts', /root/],
    ['/elsewhere/a.ts', /outside/],
    ['{a,../b}', /root/],
    ['!a.ts', /exclude/],
    ['{a,b}'.repeat(9), /256 alternatives/],
  ])('refuses "%s"', (typed, reason) => {
    expect(() => parsePattern(typed)).toThrow(reason);
  });

  it('takes a literal path for one file, whatever its characters', () => {
    const file = parsePattern('src/*.ts', { literal: true });
    expect(commonPath(file, parsePattern('src/a.ts'))).toBeUndefined();
    expect(commonPath(file, parsePattern('src/'))).toBe('src/*.ts');
  });
});
